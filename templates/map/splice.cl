// A vector's worth of `low` and `high` laid end to end, after `skipped` elements. Each round shifts by one bit of that.
% takes(name, operand)
% local C, part, parts = operand.carrier, operand.part, operand.parts
% local per_part = operand.lanes // parts
INLINE ${C} ${name}(const ${C} low, const ${C} high, const uint skipped)
{
    ${part.storage} ${each(parts, function(at) return ("part%d = %s"):format(at, lane("low", at, parts)) end)};
    ${part.storage} ${each(parts, function(at) return ("part%d = %s"):format(parts + at, lane("high", at, parts)) end)};
% local shift = parts // 2
% while shift > 0 do
%   for at = 0, parts + shift - 1 do
    part${at} = skipped & ${shift * per_part} ? part${at + shift} : part${at};
%   end
%   shift = shift // 2
% end
% for at = 0, per_part > 1 and parts - 1 or -1 do
    part${at} = ((ulong)part${at + 1} << 32 | part${at}) >> skipped % ${per_part} * ${8 * operand.size};
% end
    return ${build(part, parts, "part#")};
}
