% -- Finds where element k of a sum lies: input_shift from a window's start, and weights_shift from a column's start.
% -- Reads: k. Declares: input_shift, weights_shift; in a window, its tap, channel, and pixels down and right.
% takes()
% if has_window then
const int tap = divide(k, job.by_channels);
const int channel = k - tap * job.channels;
const int tap_y = divide(tap, job.by_taps);
const int tap_x = tap - tap_y * job.x.taps;
const int down = tap_y * job.y.dilation;
const int right = tap_x * job.x.dilation;
const int input_shift = down * ${stride("in1", "y")} + right * ${stride("in1", "x")} +
    channel * ${stride("in1", "column")};
const int weights_shift = tap_y * ${stride("in2", "tap_y")} + tap_x * ${stride("in2", "tap_x")} +
    channel * ${stride("in2", "channel")};
% else
const int input_shift = k * ${stride("in1", "column")};
const int weights_shift = k * ${stride("in2", "channel")};
% end
