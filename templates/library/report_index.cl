// The first work-item that meets a bad index fills in the kiln_fault, which the host reads at its next wait.
% takes(name)
INLINE void ${name}(global long *fault, const long site, const long index, const long extent)
{
    if ((index < -extent || index >= extent) && atomic_cmpxchg((volatile global int *)fault, 0, 1) == 0) {
        fault[1] = site;
        fault[2] = index;
        fault[3] = extent;
    }
}
