% local fold = use("fold_long", "move/fold.cl", { index = "long" })
// Any layout, one element at a time. For fill_border the box is the two slabs at the ends of one
// axis, so the work follows the border's size.
% include("common/entry.cl", { job = "kiln_box_job" })
    const uint first = group_number() * (GROUP * ${profile.run}) + item_number();
    const uint end = min(job.count, first + GROUP * ${profile.run});
#pragma nounroll
    for (uint i = first; i < end; i += GROUP) {
        uint rest = i;
        long in1_at = 0, out_at = 0;
        bool outside = false;
        % include("move/each_axis.cl", { from = 0, most = 8 })
            long position = job.origin[axis] + coordinate;
            const long skipped = axis == job.gap_axis && position >= 0 ? job.extent[axis] : 0;
            position += skipped;
            if (position < 0 || position >= job.extent[axis]) {
                outside = true;
                position = ${fold}(position, job.extent[axis], job.fold);
            }
            in1_at += position * in1_info.delta[axis];
            out_at += (coordinate + skipped) * out_info.delta[axis];
        }
        out[out_at] = outside && job.fold == KILN_FOLD_CONSTANT ? (${family.output.storage})job.value : in1[in1_at];
    }
}
