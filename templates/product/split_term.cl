% -- Declares where a sum's `term` lies: `input_shift` from a window's start, which is `down` and `right` in the image,
% -- and `weight_shift` from a column's start.
% takes(term)
% if has_window then
const int tap = divide(${term}, job.by_channels);
const int channel = ${term} - tap * job.channels;
const int tap_y = divide(tap, job.by_taps);
const int tap_x = tap - tap_y * job.x.taps;
const int down = tap_y * job.y.dilation;
const int right = tap_x * job.x.dilation;
const int input_shift = down * ${stride("in1", "y")} + right * ${stride("in1", "x")} +
    channel * ${stride("in1", "column")};
const int weight_shift = tap_y * ${stride("in2", "tap_y")} + tap_x * ${stride("in2", "tap_x")} +
    channel * ${stride("in2", "channel")};
% else
const int input_shift = ${term} * ${stride("in1", "column")};
const int weight_shift = ${term} * ${stride("in2", "channel")};
% end
