% -- Sets NAME<suffix> to each operand's offset of element `index` of a walk. A GPU unrolls the loop, so that the
% -- job's arrays are read at fixed places and stay out of private memory.
% takes(walk, operands, index, suffix, is_declared, on_cpu)
% local slot = walk.from_back and "7 - level" or "level"
% local declaration = is_declared and "" or walk.wide and "long " or "int "
% local function delta(operand, at)
%   return ("%s%s_info.delta[%s]"):format(walk.wide and "" or "(uint)", operand, at)
% end
% local function add_level()
    const uint quotient = divide(${index}, ${walk.period}[${slot}]);
%   for _, operand in ipairs(operands) do
    ${operand}${suffix} += quotient * ${delta(operand, slot)};
%   end
% end
% for _, operand in ipairs(operands) do
${declaration}${operand}${suffix} = ${index} * ${delta(operand, walk.from_back and 7 or 0)};
% end
% if on_cpu and not walk.exact then
#pragma nounroll
for (uint level = 1; level <= ${walk.levels}; level++) {
%   add_level()
}
% else
#pragma unroll
for (uint level = 1; level < ${walk.rank}; level++) {
%   if not walk.exact then
    if (level > ${walk.levels}) {
        break;
    }
%   end
%   add_level()
}
% end
