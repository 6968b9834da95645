% -- Splits `rest` over the axes of the job's box. A GPU unrolls it, as in lib/locate.cl.
% -- Reads and spoils rest. Declares, only for `body`: axis, coordinate.
% takes(from, rank, body, on_cpu)
#pragma ${on_cpu and "nounroll" or "unroll"}
for (uint axis = ${from}; axis < ${rank}; axis++) {
    if (axis >= job.rank) {
        break;
    }
    const uint quotient = divide(rest, job.by_size[axis]);
    const uint coordinate = rest - quotient * job.size[axis];
    rest = quotient;
% body()
}
