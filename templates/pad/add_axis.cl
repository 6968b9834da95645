% -- Adds one axis's part to the offsets, and notes whether it lies in the border.
% -- Declares: position, skipped. Sets in1<suffix>, out<suffix> and outside<suffix>.
% takes(axis, coordinate, suffix)
% local source_index = use("source_index", "pad/source_index.cl", { index = "long" })
long position = job.origin[${axis}] + ${coordinate};
const long skipped = job.gap_axis == ${axis} && position >= 0 ? job.extent[${axis}] : 0;
position += skipped;
if (position < 0 || position >= job.extent[${axis}]) {
    outside${suffix} = true;
    position = ${source_index}(position, job.extent[${axis}], job.mode);
}
in1${suffix} += position * in1_info.delta[${axis}];
out${suffix} += (${coordinate} + skipped) * out_info.delta[${axis}];
