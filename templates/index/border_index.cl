// The index that any other stands for. The modes are constant, replicate, reflect, symmetric and wrap.
% takes(name)
${on_cpu and "static " .. use("OUT_OF_LINE", "index/out_of_line.cl", {}) or "INLINE"} int ${name}(const int index,
    const int extent, const int mode)
{
    if ((uint)index < (uint)extent || mode <= 1 || extent <= 1) {
        return index < 0 ? 0 : index < extent ? index : extent - 1;
    }
    const uint period = mode == 4 ? extent : 2 * (extent - (mode == 2));
    const uint folded = (uint)(index < 0 ? ~index : index) % period;
    const uint phase = index < 0 ? period - 1 - folded : folded;
    return phase < (uint)extent ? phase : period - phase - (mode == 3);
}
