% -- Writes a vector of pixels that crosses the end of a row, one element at a time.
% -- Reads: i, end, destination, NAME_channel. Declares nothing.
% takes(step, inputs, lanes, channels, pragma)
#pragma nounroll
for (uint pixel = i; pixel < min(end, i + ${lanes}); pixel++) {
    % locate(pixels_walk(), inputs, "pixel", "_own")
#pragma ${pragma}
    for (int channel = 0; channel < ${channels}; channel++) {
%   local value = apply(step, 1, listed(inputs, "@[@_own + channel * @_channel]"))
        destination[(pixel - i) * ${channels} + channel] = ${value};
    }
}
