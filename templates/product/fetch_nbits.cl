% -- fetch.cl for block-quantised weights. It decodes the codes that the turn before it loaded, and loads the next.
% -- With `only_loads` it is that turn, for the first tile.
% -- Reads: k_start, k_end, first_column, last_column, and what open_loader.cl declares.
% -- Declares nothing. Sets weights_chunks[], or the chunks in the buffer; and weights_codes[], _scales[] and _zeros[].
% takes(loader, only_loads)
% local lanes = loader.lanes
#pragma unroll
for (int i = 0; i < ${loader.count}; i++) {
% if loader.copy and not only_loads then
%   local decode_pairs = use("decode_pairs", "product/decode_pairs.cl", { type = nbits.type_of_scales })
    *(${loader.buffered(loader.own_line, "weights_chunk")}) =
        ${decode_pairs}(weights_codes[i], weights_scales[i], weights_zeros[i]);
% elseif not only_loads then
    weights_chunks[i] = ${nbits.decode("weights_codes[i]", "weights_scales[i]", "weights_zeros[i]", lanes)};
% end
    const int column = min(first_column + ${loader.own_line}, last_column);
    const int next = ${only_loads and "k_begin" or "k_start + " .. loader.k} + weights_chunk * ${lanes};
    // Past k the input is 0, so any weights will do.
    const int k = min(next, (k_end - 1) & ~${lanes - 1});
    weights_codes[i] = ${nbits.codes("column", "k", lanes)};
    weights_scales[i] = ${nbits.scale("column", "k")};
    weights_zeros[i] = ${nbits.zero("column", "k")};
}
