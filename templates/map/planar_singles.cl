% -- Writes a vector of pixels that crosses the end of a row or of the input, one element at a time.
% -- Reads: i, end. Declares nothing.
% takes(step, operands, inputs, lanes)
% local element = "@[@_at + channel * (int)@_info.delta[KILN_CHANNEL_SLOT]]"
#pragma nounroll
for (uint pixel = i; pixel < min(end, i + ${lanes}); pixel++) {
    % locate(pixels_walk(), operands, "pixel", "_at")
#pragma nounroll
    for (int channel = 0; channel < (int)job.channels; channel++) {
        ${operands[1]:with(element)} = ${apply(step, 1, listed(inputs, element))};
    }
}
