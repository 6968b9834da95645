// Any layout, one element at a time, finding each row once. For fill_border the box is the two slabs at the ends of
// one axis, so the work follows the border's size.
% takes(step, run)
% local element = apply(step, 1, "in1[in1_at]")
% kernel(function()
    const uint first = group_number() * ${run};
    const uint end = min(job.count, first + ${run});
#pragma nounroll
    for (uint i = first; i < end;) {
        uint rest = divide(i, job.by_size[0]), column = i - rest * job.size[0];
        long in1_row = 0, out_row = 0;
        bool outside_row = false;
        % each_axis(1, 8, function()
            % include("pad/add_axis.cl", { axis = "axis", coordinate = "coordinate", suffix = "_row" })
        % end)
#pragma nounroll
        for (; i < end && column < job.size[0]; i++, column++) {
            long in1_at = in1_row, out_at = out_row;
            bool outside_at = outside_row;
            % include("pad/add_axis.cl", { axis = 0, coordinate = "column", suffix = "_at" })
            out[out_at] = outside_at && job.mode == KILN_PAD_CONSTANT ? ${border(true)} : ${element};
        }
    }
% end)
