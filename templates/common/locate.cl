% -- Sets NAME<to> to the offset of element `index` of a walk, for each of `operands`. With `exact`
% -- all `levels` are computed with no branch; the planner gives unused ones a delta of 0.
% local reduced, exact, wide = walk == "reduced", walk == "exact", walk == "kept" or walk == "reduced"
% local used = wide and "job." .. walk .. "_levels" or "job.levels"
% local function slot(level) return reduced and (tonumber(level) and 7 - level or "7 - " .. level) or level end
% local function term(operand, factor, level)
%   return ("%s * %s%s_info.delta[%s]"):format(factor, wide and "" or "(uint)", operand.name, slot(level))
% end
% for _, operand in ipairs(operands) do
${declare and (wide and "long " or "int ") or ""}${operand.name}${to} = ${term(operand, index, 0)};
% end
% if serial and not exact then
#pragma nounroll
for (uint level = 1; level <= ${used}; level++) {
    const uint quotient = divide(${index}, job.period[${slot("level")}]);
% for _, operand in ipairs(operands) do
    ${operand.name}${to} += ${term(operand, "quotient", "level")};
% end
}
% else
% for level = 1, levels do
${exact and "" or ("if (%s >= %d) "):format(used, level)}{
    const uint quotient = divide(${index}, job.period[${slot(level)}]);
%   for _, operand in ipairs(operands) do
    ${operand.name}${to} += ${term(operand, "quotient", level)};
%   end
%   if exact then
}
%   end
% end
% for _ = 1, exact and 0 or levels do
}
% end
% end
