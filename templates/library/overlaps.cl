// Whether two boxes' intersection over union is above the threshold. A GPU's division could misjudge a tie.
% takes(name)
INLINE bool ${name}(const float4 a, const float left, const float top, const float right, const float bottom,
    const float threshold)
{
    const float width = (a.z < right ? a.z : right) - (a.x > left ? a.x : left);
    const float height = (a.w < bottom ? a.w : bottom) - (a.y > top ? a.y : top);
    const float shared = (width > 0 ? width : 0) * (height > 0 ? height : 0);
    return shared > threshold * ((a.z - a.x) * (a.w - a.y) + (right - left) * (bottom - top) - shared);
}
