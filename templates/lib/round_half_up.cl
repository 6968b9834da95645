// Adding a half first could round up the value just below one.
% takes(name, real)
INLINE ${real.storage} ${name}(const ${real.storage} value)
{
    return floor(value) + (value - floor(value) >= 0.5f);
}
