// Adds a vector's lanes.
% takes(name, lanes)
INLINE ${SUM} ${name}(const ${sum_type(lanes)} x${lanes})
{
% local left = lanes
% while left > 1 do
    const ${sum_type(left // 2)} x${left // 2} = x${left}.lo + x${left}.hi;
%   left = left // 2
% end
    return x1;
}
