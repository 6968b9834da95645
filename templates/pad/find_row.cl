% -- Sets `target` to the offset of the data of the output's row `number`, or to -1 if that row is all constant.
% takes(target, number)
% local source_index = use("source_index", "pad/source_index.cl", { index = "int" })
{
    uint rest = ${number};
    int offset = 0;
    bool outside = false;
    % each_axis(1, limits.KILN_PAD_ROWS_RANK, function()
        int index = (int)job.origin[axis] + coordinate;
        if ((uint)index >= (uint)job.extent[axis]) {
            outside = true;
            index = ${source_index}(index, job.extent[axis], job.mode);
        }
        offset += index * (int)in1_info.delta[axis];
    % end)
    ${target} = outside && job.mode == KILN_PAD_CONSTANT ? -1 : offset;
}
