// Whether a CPU's registers hold a block's sums for all four vectors of a panel.
% takes(name)
INLINE bool ${name}(void)
{
#ifdef __AVX512F__
    return true;
#else
    return false;
#endif
}
