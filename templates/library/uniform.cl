// A number in [0, 1) for three counters, by SplitMix64's mixing of each in turn.
% takes(name)
INLINE float ${name}(const ulong seed, const ulong first, const ulong second)
{
    ulong bits = 0;
% for _, counter in ipairs({ "seed", "first", "second" }) do
    bits += ${counter} + 0x9e3779b97f4a7c15ul;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9ul;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebul;
    bits ^= bits >> 31;
% end
    return (uint)(bits >> 40) * 0x1p-24f;
}
