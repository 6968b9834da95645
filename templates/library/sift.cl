// Puts a key in place of the one at `at`, and sinks it. The heap's least is on top.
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
