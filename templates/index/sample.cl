% -- An interpolated read. Where the input `is_fixed`, positions are longs with 32 bits of fraction. The first axis is
% -- summed first, as a line sums it.
% takes(name, input, read, real, cubic_a)
% local T, filter = real.storage, input.filter
% local parameters, taps = {}, {}
% for place in ipairs(input.axes) do
%   local type = "int"
%   if input.interpolated[place] then
%     type = input.is_fixed and "long" or T
%   end
%   parameters[place] = ("const %s p%d"):format(type, place)
% end
INLINE ${T} ${name}(const scope *s, const bool is_inside, const int sure, ${table.concat(parameters, ", ")})
{
% for place in ipairs(input.axes) do
%   local choices, i, t = { { index = "p" .. place } }, "i" .. place, "t" .. place
%   if input.interpolated[place] then
%     if input.is_fixed then
    const int ${i} = (int)(p${place} >> 32);
    const ${T} ${t} = ${fraction_of("p" .. place)};
%     else
    ${T} ${t};
    const int ${i} = ${split_position(real, 1)}(p${place}, &${t});
%     end
%     choices = filter == "nearest" and { { index = ("%s + (%s >= 0.5f)"):format(i, t) } } or {}
%     for index, tap in ipairs(filter_taps(filter, t, cubic_a)) do
%       choices[index] = { index = plus(i, tap.offset), weight = ("w%d_%d"):format(place, index) }
    const ${T} ${choices[index].weight} = ${tap.weight};
%     end
%   end
%   taps[place] = choices
% end
% local function sum(place, indices)
%   if place == 0 then
%     return ("(%s)%s(s, is_inside, sure, %s)"):format(T, read, table.concat(indices, ", "))
%   end
%   local total
%   for _, choice in ipairs(taps[place]) do
%     local inner = sum(place - 1, util.joined({ choice.index }, indices))
%     if not choice.weight then
%       total = inner
%     elseif total then
%       total = ("%s(%s, %s, %s)"):format(fast_fma(1, real), choice.weight, inner, total)
%     else
%       total = ("%s * %s"):format(choice.weight, inner:find("^w") and "(" .. inner .. ")" or inner)
%     end
%   end
%   return total
% end
    return ${sum(#input.axes, {})};
}
