% -- Joins every `step`th of a row's partial results into `largest` and sum. Reads pairs and error.
% takes(real, largest, first, step, count)
const uint stop = job.first_read + ${count};
for (uint slot = ${first}; slot < stop; slot += ${step}) {
    ${largest} = fmax(${largest}, pairs[2 * slot]);
}
#pragma nounroll
for (uint slot = ${first}; slot < stop; slot += ${step}) {
    const ${real.storage} term = pairs[2 * slot + 1] * ${rescaling("pairs[2 * slot] - " .. largest)} - error;
    const ${real.storage} rounded = sum + term;
    error = rounded - sum - term;
    sum = rounded;
}
