% -- Finds each operand's offset of element `index` of a walk. A GPU gets each level written out, so that the job's
% -- arrays are read at fixed places and stay out of private memory.
% -- Declares NAME<suffix>, or sets it if it `is_declared`.
% takes(walk, operands, index, suffix, is_declared, on_cpu)
% local offset_type = walk.wide and "long " or "int "
% local declaration = is_declared and "" or offset_type
% local function delta(operand, slot)
%   return ("%s%s_info.delta[%s]"):format(walk.wide and "" or "(uint)", operand, slot)
% end
% local function add_level(slot)
    const uint quotient = divide(${index}, ${walk.period}[${slot}]);
%   for _, operand in ipairs(operands) do
    ${operand}${suffix} += quotient * ${delta(operand, slot)};
%   end
% end
% local function add_levels_in_use(level)
%   if level < walk.rank then
if (${walk.levels} >= ${level}) {
    % add_level(walk.from_back and 7 - level or level)
    % add_levels_in_use(level + 1)
}
%   end
% end
% for _, operand in ipairs(operands) do
${declaration}${operand}${suffix} = ${index} * ${delta(operand, walk.from_back and 7 or 0)};
% end
% if walk.exact then
%   for level = 1, walk.rank - 1 do
{
    % add_level(level)
}
%   end
% elseif on_cpu then
#pragma nounroll
for (uint level = 1; level <= ${walk.levels}; level++) {
    % add_level(walk.from_back and "7 - level" or "level")
}
% else
%   add_levels_in_use(1)
% end
