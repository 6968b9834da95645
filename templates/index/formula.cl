% -- A formula's stage. Each let stands in the outermost loop that it can.
% takes(name, stage, spelling)
% local formula, combine = stage.formula, stage.formula.combine
% local at = util.map(formula.over, function(axis) return axis.label .. "_" end)
% local pixels = each(#formula.outputs, function(index)
%   return ("%s *pixel%d"):format(formula.outputs[index + 1].type.storage, index + 1)
% end)
% local function add_lets(level, by_channel)
%   for _, let in ipairs(formula.lets) do
%     local reach = spelling.reaches[let.label]
%     if by_channel and reach.by_channel and reach.level <= level
%       or not by_channel and not reach.by_channel and reach.level == level then
%       origin(let.origin)
const ${let.storage} ${let.label}_ = (${spelling:text(let.expr)});
%     end
%   end
% end
INLINE void ${name}(${commas("const scope *s, const bool is_inside", outer(stage, at, "const int %s"), pixels)})
{
    % declare_constants(spelling)
    % add_lets(0, false)
% if combine then
    % include(formula.factors and "index/separable.cl" or "index/across.cl",
    %   { stage = stage, spelling = spelling, at = at, add_lets = add_lets })
% end
    % each_channel(stage, at, function(channel)
    %   add_lets(0, true)
    %   for index, term in ipairs(formula.terms) do
    %     local slot = spelling.reaches[term.label].by_channel and channel or 0
    %     local real = term.storage == "double" and "double" or spelling.real.storage
    %     if combine.beats then
    const int ${term.label}_ = places${index}[${slot}];
    %     elseif combine.is_mean then
    const ${real} ${term.label}_ = (${real})totals${index}[${slot}] / count;
    %     else
    const ${term.storage} ${term.label}_ = totals${index}[${slot}];
    %     end
    %   end
    %   for index, output in ipairs(formula.outputs) do
    %     local result = output.type == types.bool and output.type or output.type.compute
    %     local text = "(" .. spelling:text(output.expr) .. ")"
    %     local value = formula.stays_float and use("round_for_narrow_type", "lib/round_narrow.cl", {}) .. text
    %       or to_result(text, spelling.real, result, formula)
    %     origin(output.origin)
    pixel${index}[${channel}] = ${result == output.type and value or encode(value, result, output.type, 1)};
    %   end
    % end)
}
