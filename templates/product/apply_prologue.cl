% -- Applies the prologue to the chunks of the input that a work-item has fetched, for the tile of k from `start`.
% -- `chunk` is the place of chunk i. What is past k stays 0.
% -- Reads: k_begin, k_end, and what open_loader.cl declares. Declares nothing.
% takes(loader, start, chunk)
% local V, channel = vector(loader.operand.type, loader.lanes), ("%s + input_chunk * %d"):format(start, loader.lanes)
% if has_prologue then
if (${start} >= k_begin && ${channel} < k_end) {
#pragma unroll
    for (int i = 0; i < ${loader.count}; i++) {
        const ${V} after = ${after_prologue(("as_%s(%s)"):format(V, chunk), "images[i]", channel, loader.lanes)};
        ${chunk} = ${loader.copy and "as_uint4(after)" or "after"};
    }
}
% end
