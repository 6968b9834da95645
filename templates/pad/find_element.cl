// One element of a padded row. `position` counts from the start of the row's data.
% takes(name, step)
% local storage, from = step.output.storage, step.inputs[1].type.storage
% local last_parameters = commas("const uint shift", param_list(true))
% local source_index = use("source_index", "pad/source_index.cl", { index = "int" })
INLINE ${storage} ${name}(global const ${from} *in1, const int row, int position, const int extent, const uint mode,
    const ${storage} value, const int channels, const uint multiplier, ${last_parameters})
{
    const bool outside = (uint)position >= (uint)extent;
    if (row < 0 || (outside && mode == KILN_PAD_CONSTANT)) {
        return value;
    }
    if (outside) {
        const int pixel = position < 0 ? -1 - (int)multiply_and_shift(-1 - position, multiplier, shift)
            : (int)multiply_and_shift(position, multiplier, shift);
        position += (${source_index}(pixel, multiply_and_shift(extent, multiplier, shift), mode) - pixel) * channels;
    }
    return ${apply(step, 1, "in1[row + position]")};
}
