// The index in [0, extent) that a position outside it copies.
% takes(name, index)
INLINE ${index} ${name}(const ${index} position, const ${index} extent, const uint mode)
{
    if (mode <= KILN_PAD_REPLICATE || extent == 1) {
        return position < 0 ? 0 : extent - 1;
    }
    const ${index} repeated = mode == KILN_PAD_SYMMETRIC;
    const ${index} period = 2 * (extent - 1 + repeated);
    ${index} distance = position < 0 ? -position - repeated : position;
    if (distance >= period) {
        distance = (u${index})distance % (u${index})period;
    }
    return distance < extent ? distance : period - repeated - distance;
}
