% -- Reads a formula's input through its border. Bit k of `sure`, a constant, says that index k + 1 is in range.
% takes(name, operand, type, mode, fill, by_words)
% local at, T, outside, empty = coordinates(operand), type.compute.storage, { "false" }, { "false" }
% local function checked(check)
%   return util.map(at, function(index, place)
%     return ("(sure & %d ? %s : %s)"):format(1 << place - 1, index, check(index, "(int)" .. operand.extents[place]))
%   end)
% end
% for place, index in ipairs(at) do
%   outside[place] = ("(!(sure & %d) & ((uint)%s >= (uint)%s))"):format(1 << place - 1, index, operand.extents[place])
%   empty[place] = operand.extents[place] .. " == 0"
% end
% local nearest = checked(function(index, extent) return border_index(index, extent, 1) end)
% local function value(list) return decode(element(operand, list), type, 1) end
% local indices = each(#at, function(place) return "const int " .. at[place + 1] end)
INLINE ${T} ${name}(${commas("const scope *s, const bool is_inside, const int sure", indices)})
{
    const bool is_outside = ${table.concat(outside, " | ")};
    if (is_inside && ${math.type(mode) and mode > 1 and "sure == " .. (1 << #at) - 1 or "true"}) {
        // It loads in any case, since a branch would keep the loop from being vectorised.
% if by_words then
        const int back = ${nearest[#at - 1]} > 0 && ${channels(operand)} == 3;
%   local first = "&" .. element(operand, util.merged(nearest, { [#at] = 0 }))
        const uint word = ${use("load_word", "index/load_word.cl", {})}(${first} - back) >> 8 * back;
        const ${T} value = ${decode(("(%s)(word >> 8 * %s)"):format(type.storage, nearest[#at]), type, 1)};
% else
        const ${T} value = ${value(nearest)};
% end
        return is_outside & (${mode} == 0) ? ${fill} : value;
    }
    if (is_outside && (${mode} == 0 || (!is_inside && (${table.concat(empty, " || ")})))) {
        return ${fill};
    }
    return ${value(checked(function(index, extent) return border_index(index, extent, mode) end))};
}
