// Puts a key into a heap whose least is on top, in place of that.
% takes(name)
INLINE void ${name}(global ulong *heap, const int count, int at, const ulong key)
{
    for (int child = 2 * at + 1; child < count; child = 2 * at + 1) {
        child += child + 1 < count && heap[child + 1] < heap[child];
        if (heap[child] > key) {
            break;
        }
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = key;
}
