// The extent is not 0.
% takes(name)
INLINE int ${name}(const int index, const int extent)
{
    const int raised = index > 0 ? index : 0;
    return raised < extent - 1 ? raised : extent - 1;
}
