% -- Sets `target` to the offset of the data of the output's row `number`, or to -1 if that row is all constant.
% -- Declares nothing.
% takes(target, number, rank)
% local source_index = use("source_index", "pad/source_index.cl", { index = "int" })
{
    uint rest = ${number}, offset = 0;
    bool outside = false;
    % each_axis(1, rank, function()
        const uint index = (uint)job.origin[axis] + coordinate;
        outside |= index >= (uint)job.extent[axis];
        offset += index * (uint)in1_info.delta[axis];
    % end)
    // Few rows get here, and a GPU is quicker if the loop above has no branch.
    if (outside && job.mode != KILN_PAD_CONSTANT) {
        rest = ${number};
        offset = 0;
        outside = false;
        % each_axis(1, rank, function()
            const int index = (int)job.origin[axis] + coordinate, extent = job.extent[axis];
            offset += ((uint)index < extent ? index : ${source_index}(index, extent, job.mode)) * in1_info.delta[axis];
        % end)
    }
    ${target} = outside ? -1 : (int)offset;
}
