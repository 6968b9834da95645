% -- The slow half of fetch.cl, for chunks that are not aligned or not whole. It reads `step` elements at a time,
% -- which is one, or a word of bytes.
% -- Reads: k_start, k_end, NAME_k, last_column, and what open_loader.cl declares.
% -- Declares: raw[]. Sets NAME_chunks[], or the chunks in the buffer.
% takes(loader, step)
% local name, operand, lanes, count = loader.name, loader.operand, loader.lanes // step, loader.count
% local type = step == 1 and operand.type or types.u32
% local buffered = loader.copy and loader.buffered(loader.own_line, name .. "_chunk")
% local element = "raw[i][lane]"
% if loader.gathers_in_place then
%   element = ("((local %s *)(%s))[lane]"):format(operand.storage, buffered)
#pragma nounroll
% else
${type.storage} raw[${count}][${lanes}];
#pragma unroll
% end
for (int lane = 0; lane < ${lanes}; lane++) {
% if loader.is_k_major then
    const int k = ${name}_k + lane${step > 1 and " * " .. step or ""};
    % include("product/locate_k.cl", {})
#pragma unroll
    for (int i = 0; i < ${count}; i++) {
        % local source, filler = ("%s[%s_at[i] + %s_shift]"):format(operand, name, name), loader.filler
        % if step > 1 then
        %   source, filler = "*(global const uint *)&" .. source, ("(uchar)%s * 0x1010101u"):format(filler)
        % end
        ${element} = ${loader.is_there} ? ${source} : ${filler};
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
%   local chunk = build(type, lanes, "raw[i][#]")
%   if buffered then
    *(${buffered}) = as_uint4(${chunk});
%   else
    ${name}_chunks[i] = ${has_bytes and "as_int4" or ""}(${chunk});
%   end
}
% end
