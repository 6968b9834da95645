% -- Gives the input's index for one tap along an `axis` of resize, and sets its weight.
% takes(name, stage, axis)
% local formatter, image = formatter_of(stage), stage.formula.inputs[1]
INLINE int ${name}(const scope *s, const int ${axis}_, const int tap_${axis}_, float *weight)
{
    % declare_constants(formatter)
% for _, let in ipairs(stage.formula.lets) do
%   if let.label:find("_" .. axis .. "$") then
    const ${let.storage} ${let.label}_ = ${formatter:text(let.expr)};
%   end
% end
% if image.filter then
%   local taps = filter_taps(image.filter, "fraction", "cubic_a_")
    const float fraction = ${fraction_of("at_" .. axis .. "_")};
%   for index, tap in ipairs(taps) do
    *weight = tap_${axis}_ == ${index - 1} ? ${tap.weight} : ${index == 1 and "0" or "*weight"};
%   end
    return ${plus(("(int)(at_%s_ >> 32) + tap_%s_"):format(axis, axis), taps[1].offset)};
% else
    *weight = ${stage.formula.factors and "weight_" .. axis .. "_" or 1};
    return at_${axis}_;
% end
}
