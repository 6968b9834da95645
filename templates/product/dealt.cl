// Tensor cores give a work-item two sums from each 8 lines of weights. With the columns dealt to the lines so, those of
// 32 lines are 8 neighbours.
% takes(name)
INLINE int ${name}(const int line)
{
    return (line & ~30) | (line & 6) << 2 | (line >> 2 & 6);
}
