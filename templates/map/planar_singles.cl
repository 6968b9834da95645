% -- A vector of pixels that crosses the end of a row or of the input, one element at a time.
#pragma nounroll
for (uint pixel = i; pixel < min(end, i + ${lanes}); pixel++) {
    % include("common/locate.cl", { index = "pixel", to = "_at", walk = "map", levels = 3, declare = true })
#pragma nounroll
    for (int channel = 0; channel < (int)job.plane; channel++) {
        out[out_at + channel * (int)out_info.delta[7]] = ${apply(family, 1, listed(inputs, "@[@_at + channel * (int)@_info.delta[7]]"))};
    }
}
