// Adds a vector's lanes.
% takes(name, lanes)
INLINE float ${name}(const ${vector(types.f32, lanes)} x${lanes})
{
% local left = lanes
% while left > 1 do
    const ${vector(types.f32, left // 2)} x${left // 2} = x${left}.lo + x${left}.hi;
%   left = left // 2
% end
    return x1;
}
