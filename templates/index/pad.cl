% -- A pad's stage.
% takes(name, stage)
% local at, operand, tests = coordinates(stage), stage.operands[1], { "false" }
% local inner = util.map(at, function(each, place) return place == stage.channel and each or "j" .. place end)
INLINE void ${name}(${commas("const scope *s, const bool is_inside", outer(stage, at, "const int %s"))},
    ${stage.type.storage} *pixel)
{
% for index, place in ipairs(stages.loop_places(stage)) do
%   local extent = "(int)" .. operand.extents[place]
%   tests[index] = stage.mode == 0 and ("(uint)j%d >= %s"):format(place, extent) or extent .. " == 0"
    int j${place} = i${place} - (int)${stage.before[place]};
%   if stage.mode > 0 then
    j${place} = is_inside ? j${place} : ${border_index("j" .. place, extent, stage.mode)};
%   end
% end
    if (s->in_margin || (!is_inside && (${table.concat(tests, " || ")}))) {
        % each_channel(stage, at, function(channel)
        pixel[${channel}] = ${scalar(stage.value)};
        % end)
        return;
    }
% if takes_pixels(stage, operand) then
    ${compute(operand, inner, "is_inside", "pixel")};
% else
    % each_channel(stage, at, function(channel)
    pixel[${channel}] = ${element(operand, inner)};
    % end)
% end
}
