% -- A formula's stage. Each let stands in the outermost loop that it can. If it `is_batched`, its totals are known.
% takes(name, stage, formatter, is_batched)
% local formula, combine = stage.formula, stage.formula.combine
% local at = util.map(formula.over, function(axis) return axis.label .. "_" end)
% local pixels = each(#formula.outputs, function(index)
%   return ("%s *pixel%d"):format(formula.outputs[index + 1].type.storage, index + 1)
% end)
% local function held(kind, index, slot)
%   local x = at[stages.inner_place(stage)]
%   return (is_batched and "s->batch->%s%d[%s][%s - s->line_start]" or "%s%d[%s]"):format(kind, index, slot, x)
% end
INLINE void ${name}(${commas("const scope *s, const bool is_inside", outer(stage, at, "const int %s"), pixels)})
{
    % declare_constants(formatter)
    % add_lets(formatter, 0, false)
% if combine and not is_batched then
    % include(formula.factors and "index/separable.cl" or "index/across.cl",
    %   { stage = stage, formatter = formatter, at = at, is_batched = false })
% end
    % each_channel(stage, at, function(channel)
    %   add_lets(formatter, 0, true)
    %   if stage.prologue then
    %     include(stage.prologue, { stage = stage })
    %   end
    %   for index, term in ipairs(formula.terms) do
    %     local slot = formatter.reaches[term.label].by_channel and channel or 0
    %     local real = term.storage == "double" and "double" or formatter.real.storage
    %     if combine.beats then
    const int ${term.label}_ = ${held("places", index, slot)};
    %     elseif combine.is_mean then
    const ${real} ${term.label}_ = (${real})${held("totals", index, slot)} / ${is_batched and "s->batch->" or ""}count;
    %     else
    const ${term.storage} ${term.label}_ = ${held("totals", index, slot)};
    %     end
    %   end
    %   for index, output in ipairs(formula.outputs) do
    %     local result = output.type == types.bool and output.type or output.type.compute
    %     local text = "(" .. formatter:text(output.expr) .. ")"
    %     local value
    %     if formula.is_in_range then
    %       value = use("round_for_narrow_type", "lib/round_narrow.cl", {}) .. text
    %     else
    %       value = to_result(text, formatter.real, result, formula)
    %     end
    %     origin(output.origin)
    pixel${index}[${channel}] = ${result == output.type and value or encode(value, result, output.type, 1)};
    %   end
    % end)
}
