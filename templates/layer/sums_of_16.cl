// Gives each vector's sum of lanes, in the lane of that vector's number.
% takes(name)
INLINE float16 ${name}(const float16 *vectors)
{
% local previous, count = "vectors[%d]", 8
% for round = 1, 4 do
%   for at = 0, count - 1 do
%     local a, b = previous:format(2 * at), previous:format(2 * at + 1)
    const float16 round${round}_${at} = (float16)(${a}.even, ${b}.even) + (float16)(${a}.odd, ${b}.odd);
%   end
%   previous, count = ("round%d_%%d"):format(round), count // 2
% end
    return round4_0;
}
