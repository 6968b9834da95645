% -- A CPU's loop over its whole run, where rows are short and the output is dense.
% -- Reads: first, end, stream. Declares: NAME_staged[].
% takes(step, out, inputs, moves, profile)
% local lanes = out.lanes
% local tile, spare = 128 * lanes, ("(KILN_MAX_STAGED_ROW + %d)"):format(lanes)
% for _, input in ipairs(inputs) do
${input.storage} ${input}_staged[${tile} + 2 * ${spare}];
% end
#pragma nounroll
for (uint i = first; i < end; i += ${tile}) {
    const uint count = min(end - i, ${tile}u);
% for index, input in ipairs(inputs) do
%   local stage = use("stage_" .. input.vector, "map/stage_rows.cl",
%     { input = as_operand("input", input.type, lanes), reverses = moves, profile = profile })
    if (!(job.dense & ${1 << index})) {
        ${stage}(${input}_staged + ${spare}, ${input}, ${input}_info, job,
            job.lowest[${index}], job.highest[${index}], i, count);
    }
% end
#pragma nounroll
    for (uint at = 0; at < count; at += ${lanes}) {
% for index, input in ipairs(inputs) do
%   local staged = ("((%s *)(%s_staged + %s + at))->lanes"):format(input:memory("unaligned"), input, spare)
        const ${input.vector} ${input}_lanes = job.dense & ${1 << index} ? ${input:load("@ + i + at")} : ${staged};
% end
        ${out:store("@ + i + at", apply(step, lanes, listed(inputs, "@_lanes")), "stream")};
    }
}
