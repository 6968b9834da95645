// How many of a window's taps an average counts.
% takes(name)
INLINE int count_taps(const int first, const int taps, const int dilation, const int from, const int to)
{
    if (dilation == 1) {
        return max(min(first + taps, to) - max(first, from), 0);
    }
    int count = 0;
    for (int at = first; at < first + taps * dilation; at += dilation) {
        count += at >= from && at < to;
    }
    return count;
}

#define ${name}(w, at) count_taps((at) * w.stride - w.before, w.taps, w.dilation, w.counted_from, w.counted_to)
