% -- A CPU's loop over its whole run, where rows are short and the output is dense.
% -- Reads: first, end, stream. Declares: NAME_buffered[].
% takes(step, out, inputs, moves, profile)
% local lanes = out.lanes
% local tile, spare = 128 * lanes, ("(KILN_MAX_BUFFERED_ROW + %d)"):format(lanes)
% for _, input in ipairs(inputs) do
${input.storage} ${input}_buffered[${tile} + 2 * ${spare}];
% end
#pragma nounroll
for (uint i = first; i < end; i += ${tile}) {
    const uint count = min(end - i, ${tile}u);
% for index, input in ipairs(inputs) do
%   local buffer = use("buffer_" .. input.vector, "map/buffer_rows.cl",
%     { input = as_operand("input", input.type, lanes), reverses = moves, profile = profile })
    if (!(job.dense & ${1 << index})) {
        ${buffer}(${input}_buffered + ${spare}, ${input}, ${input}_info, job,
            job.lowest[${index}], job.highest[${index}], i, count);
    }
% end
#pragma nounroll
    for (uint at = 0; at < count; at += ${lanes}) {
% for index, input in ipairs(inputs) do
%   local buffered = ("((%s *)(%s_buffered + %s + at))->lanes"):format(input:memory("unaligned"), input, spare)
        const ${input.vector} ${input}_lanes = job.dense & ${1 << index} ? ${input:load("@ + i + at")} : ${buffered};
% end
        ${out:store("@ + i + at", apply(step, lanes, listed(inputs, "@_lanes")), "stream")};
    }
}
