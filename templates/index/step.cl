% -- An elementwise op's stage.
% takes(name, stage)
% local at, arrays = coordinates(stage), {}
INLINE void ${name}(${commas("const scope *s, const bool is_inside", outer(stage, at, "const int %s"))},
    ${stage.type.storage} *pixel)
{
% for index, operand in ipairs(stage.operands) do
%   if takes_pixels(stage, operand) and not arrays[operand] then
%     arrays[operand] = "operand" .. index
    ${operand.type.storage} ${arrays[operand]}[${channels(stage)}];
    ${compute(operand, at, "is_inside", arrays[operand])};
%   end
% end
    % each_channel(stage, at, function(channel)
    %   local values = util.map(stage.operands, function(operand)
    %     return arrays[operand] and ("%s[%s]"):format(arrays[operand], channel) or element(operand, at)
    %   end)
    pixel[${channel}] = ${apply_stage(stage, table.concat(values, ", "))};
    % end)
}
