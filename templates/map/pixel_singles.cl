% -- A vector of pixels that crosses the end of a row, one element at a time.
#pragma nounroll
for (uint pixel = i; pixel < min(end, i + ${lanes}); pixel++) {
    % include("common/locate.cl", { operands = inputs, index = "pixel", to = "_own", walk = "map", levels = 3, declare = true })
${serial and "#pragma nounroll" or "#pragma unroll"}
    for (int channel = 0; channel < ${variant}; channel++) {
        destination[(pixel - i) * ${variant} + channel] = ${apply(family, 1, listed(inputs, "@[@_own + channel * @_channel]"))};
    }
}
