// Reverses the axes that a device tensor names. Nothing can be merged, as the host never sees them.
% takes(out, inputs, run)
% kernel(function()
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
    const uint first = group_number() * (GROUP * ${run}) + item_number();
    const uint end = min(job.count, first + GROUP * ${run});
#pragma nounroll
    for (uint i = first; i < end; i += GROUP) {
        uint rest = i;
        long in1_at = 0, out_at = 0;
        % each_axis(0, 8, function()
            const long position = job.origin[axis] + coordinate;
            in1_at += (reversed >> axis & 1 ? job.extent[axis] - 1 - position : position) * in1_info.delta[axis];
            out_at += coordinate * out_info.delta[axis];
        % end)
        out[out_at] = in1[in1_at];
    }
% end, { out, inputs[1], as_operand("axes", types.i32, 1) })
