% local fold = use("fold_long", "move/fold.cl", { index = "long" })
% -- Adds an axis's part to in1<to> and out<to>, and notes in outside<to> if it lies in the border.
% local function step(axis, coordinate, to)
            long position = job.origin[${axis}] + ${coordinate};
            const long skipped = job.gap_axis == ${axis} && position >= 0 ? job.extent[${axis}] : 0;
            position += skipped;
            if (position < 0 || position >= job.extent[${axis}]) {
                outside${to} = true;
                position = ${fold}(position, job.extent[${axis}], job.fold);
            }
            in1${to} += position * in1_info.delta[${axis}];
            out${to} += (${coordinate} + skipped) * out_info.delta[${axis}];
% end
// Any layout, one element at a time. For fill_border the box is the two slabs at the ends of one
// axis, so the work follows the border's size.
% include("common/entry.cl", { job = "kiln_box_job" })
    const uint first = group_number() * (GROUP * ${profile.run}) + item_number();
    const uint end = min(job.count, first + GROUP * ${profile.run});
#pragma nounroll
    for (uint i = first; i < end;) {
        uint rest = divide(i, job.by_size[0]), column = i - rest * job.size[0];
        long in1_row = 0, out_row = 0;
        bool outside_row = false;
        % include("move/each_axis.cl", { from = 1, most = 8 })
% step("axis", "coordinate", "_row")
        }
#pragma nounroll
        do {
            long in1_at = in1_row, out_at = out_row;
            bool outside_at = outside_row;
% step(0, "column", "_at")
            out[out_at] = outside_at && job.fold == KILN_FOLD_CONSTANT ? (${family.output.storage})job.value : in1[in1_at];
        } while ((i += GROUP) < end && ${serial and "++column < job.size[0]" or "false"});
    }
}
