% -- Opens a loop that splits `rest` into a `coordinate` for each axis of the box, from `from` on.
${serial and "#pragma nounroll" or "#pragma unroll"}
for (uint axis = ${from}; axis < ${most}; axis++) {
    if (axis >= job.rank) {
        break;
    }
    const uint quotient = divide(rest, job.by_size[axis]);
    uint coordinate = rest - quotient * job.size[axis];
    rest = quotient;
