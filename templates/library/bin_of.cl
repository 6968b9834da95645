// Gives -1 for a value outside the range. The products settle what a GPU's division may miss at a bin's edge.
% takes(name)
INLINE int ${name}(const float value, const float low, const float high, const int bins)
{
    if (!(value >= low && value <= high)) {
        return -1;
    }
    const float scaled = (value - low) * bins, range = high - low;
    const int near = (int)fmin(scaled / range, bins);
    return min(near + ((near + 1) * range <= scaled) - (near * range > scaled), bins - 1);
}
