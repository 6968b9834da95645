% -- The slow half of fetch.cl, for chunks that are not aligned or not whole. It reads one element at a time.
% -- Reads: k_start, k_end, NAME_k, last_column, and what open_loader.cl declares.
% -- Declares: raw[]. Sets NAME_chunks[], or the chunks in the buffer.
% takes(loader)
% local name, operand, lanes, count = loader.name, loader.operand, loader.lanes, loader.count
% local buffered = loader.copy and loader.buffered(loader.own_line, name .. "_chunk")
% local element = "raw[i][lane]"
% if loader.gathers_in_place then
%   element = ("((local %s *)(%s))[lane]"):format(operand.storage, buffered)
#pragma nounroll
% else
${operand.storage} raw[${count}][${lanes}];
#pragma unroll
% end
for (int lane = 0; lane < ${lanes}; lane++) {
% if loader.is_k_major then
    const int k = ${name}_k + lane;
    % include("product/locate_k.cl", {})
#pragma unroll
    for (int i = 0; i < ${count}; i++) {
        ${element} = ${loader.is_there} ? ${operand}[${name}_at[i] + ${name}_shift] : 0;
    }
% else
    const int column_at = min(weights_column + lane, last_column) * ${stride(operand, "column")};
#pragma unroll
    for (int i = 0; i < ${count}; i++) {
        const int k = k_start + ${loader.own_line};
        % include("product/locate_k.cl", {})
        ${element} = k < k_end ? ${operand}[column_at + weights_shift] : 0;
    }
% end
}
% if not loader.gathers_in_place then
#pragma unroll
for (int i = 0; i < ${count}; i++) {
%   local chunk = build(operand.type, lanes, "raw[i][#]")
%   if buffered then
    *(${buffered}) = as_uint4(${chunk});
%   else
    ${name}_chunks[i] = ${chunk};
%   end
}
% end
