% local with_axes = { operands[1], operands[2], { name = "axes", type = types.i32 } }
// Reverses the axes that a device tensor names. Nothing can be merged, as the host never sees them.
% include("common/entry.cl", { job = "kiln_box_job", operands = with_axes })
    const int rank = job.rank;
    uint reversed = 0;
#pragma nounroll
    for (uint entry = 0; entry < job.axis_count; entry++) {
        int axis = axes[entry * axes_info.delta[0]];
        axis += axis < 0 && job.signed_axes ? rank : 0;
        if (axis >= 0 && axis < rank) {
            reversed |= 1 << (job.innermost_first ? axis : rank - 1 - axis);
        }
    }
    const uint first = group_number() * (GROUP * ${profile.run}) + item_number();
    const uint end = min(job.count, first + GROUP * ${profile.run});
#pragma nounroll
    for (uint i = first; i < end; i += GROUP) {
        uint rest = i;
        long in1_at = 0, out_at = 0;
        % include("move/each_axis.cl", { from = 0, most = 8 })
            const long position = job.origin[axis] + coordinate;
            in1_at += (reversed >> axis & 1 ? job.extent[axis] - 1 - position : position) * in1_info.delta[axis];
            out_at += coordinate * out_info.delta[axis];
        }
        out[out_at] = in1[in1_at];
    }
}
