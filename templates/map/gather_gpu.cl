% -- Gathers a vector that cannot be loaded from its rows. It shifts in four lanes at a time, since the registers for
% -- more would slow down every vector.
% -- Reads: i, left, NAME_at. Declares what crossings.cl does. Sets each input's NAME_lanes.
% takes(walk, inputs, lanes)
% local few = math.min(lanes, 4)
% include("map/crossings.cl", { walk = walk, operands = inputs, lanes = lanes })
% for index, input in ipairs(inputs) do
${input}_lanes = job.dense & ${1 << index} ? ${input:pack(input:load("@ + i"))} : (${input.carrier})0;
% end
#pragma nounroll
for (int lane = 0; lane < ${lanes}; lane += ${few}) {
% for index, input in ipairs(inputs) do
%   local group = as_operand("group", input.type, few)
%   local old, new = input.parts, group.parts
    if (!(job.dense & ${1 << index})) {
%   for l = 0, few - 1 do
        const ${input.storage} element${l} = ${input}[${lane_offset(input, "(" .. plus("lane", l) .. ")")}];
%   end
        const ${group.carrier} group = ${group:pack(group:build("element#"))};
%   local function shifted(at)
%     return at < old - new and lane(input:with("@_lanes"), at + new, old) or lane("group", at - old + new, new)
%   end
        ${input}_lanes = ${build(input.part, old, shifted)};
    }
% end
}
