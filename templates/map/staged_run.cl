% -- The serial kernel's loop over its whole run, where rows are short and the output is dense.
% local tile, spare = 128 * lanes, "(KILN_MAX_STAGED_ROW + " .. lanes .. ")"
% for _, input in ipairs(inputs) do
${input.type.storage} ${input.name}_staged[${tile} + 2 * ${spare}];
% end
#pragma nounroll
for (uint i = first; i < end; i += ${tile}) {
    const uint count = min(end - i, ${tile}u);
% for index, input in ipairs(inputs) do
%   local x = input.name
%   memory("load", input.type, lanes)
%   local stage = use("stage_" .. vector(input.type, lanes), "map/stage_rows.cl", { type = input.type, lanes = lanes, reverses = family.moves or false })
    if (!(job.dense & ${1 << index})) {
        ${stage}(${x}_staged + ${spare}, ${x}, ${x}_info, job, job.lowest[${index}], job.highest[${index}], i, count);
    }
% end
#pragma nounroll
    for (uint at = 0; at < count; at += ${lanes}) {
% for index, input in ipairs(inputs) do
%   local x, V = input.name, vector(input.type, lanes)
        const ${V} ${x}_lanes = job.dense & ${1 << index} ? ${load(x .. " + i + at", input.type, lanes)} : ((unaligned_${V} *)(${x}_staged + ${spare} + at))->lanes;
% end
        ${store("out + i + at", apply(family, lanes, listed(inputs, "@_lanes")), family.output, lanes, "stream")};
    }
}
