% -- Joins every `stride`th of a row's partial results.
% -- Reads: pairs. Declares: stop. Sets `largest`, sum and error.
% takes(real, largest, first, stride, count)
const uint stop = job.first_read + ${count};
for (uint slot = ${first}; slot < stop; slot += ${stride}) {
    ${largest} = fmax(${largest}, pairs[2 * slot]);
}
#pragma nounroll
for (uint slot = ${first}; slot < stop; slot += ${stride}) {
    const ${real.storage} term = pairs[2 * slot + 1] * ${rescaling("pairs[2 * slot] - " .. largest)} - error;
    const ${real.storage} rounded = sum + term;
    error = rounded - sum - term;
    sum = rounded;
}
