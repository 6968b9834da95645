// Any layout, one element at a time. For fill_border the box is the two slabs at the ends of one axis, so the work
// follows the border's size.
% takes(step, run)
% local element = apply(step, 1, "in1[in1_at]")
% kernel(function()
    const uint first = group_number() * (GROUP * ${run}) + item_number();
    const uint end = min(job.count, first + GROUP * ${run});
#pragma nounroll
    for (uint i = first; i < end; i += GROUP) {
        uint rest = i;
        long in1_at = 0, out_at = 0;
        bool outside_at = false;
        % each_axis(0, 8, function()
            % include("pad/add_axis.cl", { axis = "axis", coordinate = "coordinate", suffix = "_at" })
        % end)
        out[out_at] = outside_at && job.mode == KILN_PAD_CONSTANT ? ${border(true)} : ${element};
    }
% end)
