% -- Whether a stage's pixel can be computed with no checks.
% takes(name, stage, formatter)
% local at, conditions = coordinates(stage), formatter and formatter.conditions or {}
% local labels = formatter and util.map(stage.formula.over, function(axis) return axis.label .. "_" end) or at
% local inner = util.map(at, function(each, place)
%   return stage.before and ("(%s - (int)%s)"):format(each, stage.before[place]) or each
% end)
% for _, place in ipairs(stage.before and stages.loop_places(stage) or {}) do
%   table.insert(conditions, ("(uint)%s < (int)%s"):format(inner[place], stage.operands[1].extents[place]))
% end
% for _, operand in ipairs(formatter and {} or stage.operands) do
%   if takes_pixels(stage, operand) then
%     table.insert(conditions, inside(operand, inner))
%   end
% end
INLINE bool ${name}(${commas("const scope *s", outer(stage, labels, "const int %s"))})
{
% if formatter then
    % declare_constants(formatter)
% end
    return ${conditions[1] or "true"}${#conditions > 1 and " &&" or ";"}
% for index = 2, #conditions do
        ${conditions[index]}${index < #conditions and " &&" or ";"}
% end
}
