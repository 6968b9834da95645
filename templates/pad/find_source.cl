// The offset that one element of a padded row copies, or -1. `position` counts from the start of the row's data.
% takes(name)
% local source_index = use("source_index", "pad/source_index.cl", { index = "int" })
INLINE int ${name}(const int row, int position, const int stride, const int extent, const uint mode, const int channels,
    const uint multiplier, const uint shift)
{
    const bool outside = (uint)position >= (uint)extent;
    if (row < 0 || (outside && mode == KILN_PAD_CONSTANT)) {
        return -1;
    }
    if (outside) {
        const int pixel = position < 0 ? -1 - (int)multiply_and_shift(-1 - position, multiplier, shift)
            : (int)multiply_and_shift(position, multiplier, shift);
        position += (${source_index}(pixel, multiply_and_shift(extent, multiplier, shift), mode) - pixel) * channels;
    }
    return row + position * stride;
}
