% -- How both of pad.rows' kernels find a row's data, and one element of a padded row.
% takes(storage)
% local source_index = use("source_index", "pad/source_index.cl", { index = "int" })
// The offset of a row's data, or -1 if the row is all constant.
INLINE int find_row(const kiln_pad_rows_job job, const kiln_operand in1_info, uint rest)
{
    int offset = 0;
    bool outside = false;
    % each_axis(1, limits.KILN_PAD_ROWS_RANK, function()
        int position = (int)job.origin[axis] + coordinate;
        if ((uint)position >= (uint)job.extent[axis]) {
            outside = true;
            position = ${source_index}(position, job.extent[axis], job.mode);
        }
        offset += position * (int)in1_info.delta[axis];
    % end)
    return outside && job.mode == KILN_PAD_CONSTANT ? -1 : offset;
}

// `position` counts elements from the start of the row's data.
INLINE ${storage} find_element(const kiln_pad_rows_job job, global const ${storage} *in1, const int row, int position)
{
    const bool outside = (uint)position >= (uint)job.extent[0];
    if (row < 0 || (outside && job.mode == KILN_PAD_CONSTANT)) {
        return job.value;
    }
    if (outside) {
        const int pixel =
            position < 0 ? -1 - (int)divide(-1 - position, job.by_channels) : (int)divide(position, job.by_channels);
        const int source = ${source_index}(pixel, divide(job.extent[0], job.by_channels), job.mode);
        position += (source - pixel) * (int)job.channels;
    }
    return in1[row + position];
}
