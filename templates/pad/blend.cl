// `outside`, with its lanes from `first` to `end` replaced by those of `inside`. Either bound may lie past the vector.
% takes(name, operand)
% local C, parts, per_part = operand.carrier, operand.parts, operand.lanes // operand.parts
INLINE ${C} ${name}(${C} outside, const ${C} inside, const int first, const int end)
{
% for at = 0, parts - 1 do
%   local old, new = lane("outside", at, parts), lane("inside", at, parts)
%   if per_part == 1 then
    ${old} = first <= ${at} && ${at} < end ? ${new} : ${old};
%   else
%     local function from(bound)
%       return ("(uint)(~0UL << clamp(%s, 0, %d) * %d)"):format(plus(bound, -at * per_part), per_part, 8 * operand.size)
%     end
    ${old} ^= (${old} ^ ${new}) & ${from("first")} & ~${from("end")};
%   end
% end
    return outside;
}
