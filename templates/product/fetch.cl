% -- Fetches a work-item's chunks of one operand, for the tile of k from `k_start`. What is past k or the image is 0,
% -- or the input's zero point.
% -- Reads: k_start, k_end, first_row, first_column, last_column, and what open_loader.cl declares.
% -- Declares: NAME_k, if the operand is k-major. Sets NAME_chunks[], or starts copies to the buffer.
% takes(loader)
% local name, operand, lanes = loader.name, loader.operand, loader.lanes
% local filler = ("(int4)((uchar)%s * 0x1010101u)"):format(loader.filler)
% -- A copy of floats can stop short of its chunk's end. That has a branch of its own, as a fixed size is quicker.
% local takes_tails = loader.copy and not has_bytes
% local function take_chunk(offset, is_there, elements_left)
%   if has_bytes and not loader.copy then
        ${name}_chunks[i] = ${is_there} ? *(global const int4 *)(${operand} + (${offset})) : ${filler};
%     return
%   elseif not loader.copy then
        ${name}_chunks[i] = ${is_there} ? ${vector_at(operand, offset, lanes)} : (${vector(operand.type, lanes)})0;
%     return
%   end
%   -- put_block.cl writes the last row again for those past it, so rows of bytes must repeat it.
%   if name == "weights" and has_bytes then
%     is_there = ("%s & (%s <= last_column)"):format(is_there, loader.column_of(loader.own_line))
%   elseif loader.is_k_major and not has_bytes then
%     local lines_left = name == "input" and "job.result.rows - first_row" or "job.result.columns - first_column"
%     is_there = ("%s & (%s < %s)"):format(is_there, loader.own_line, lines_left)
%   end
%   local to = loader.buffered(loader.own_line, name .. "_chunk")
%   if loader.filler ~= "0" then
        if (!(${is_there})) {
            *(${to}) = as_uint4(${filler});
            continue;
        }
%     is_there = "true"
%   end
        ${loader.copy}(${to}, ${operand} + (${offset}),
            ${is_there} ? ${elements_left and ("2 * (%s)"):format(elements_left) or 16} : 0);
% end
% local function along_k(elements_left)
    const int k = ${name}_k;
    % include("product/locate_k.cl", {})
    % local shift = has_window and (name == "input" or has_bytes) and name .. "_shift" or "k"
#pragma unroll
    for (int i = 0; i < ${loader.count}; i++) {
        % take_chunk(("%s_at[i] + %s"):format(name, shift), loader.is_there, elements_left)
    }
% end
% local function along_columns(elements_left)
#pragma unroll
    for (int i = 0; i < ${loader.count}; i++) {
        const int k = k_start + ${loader.own_line};
        % take_chunk(("k * %s + weights_column"):format(stride(operand, "channel")),
        %   loader.is_there .. " & (weights_column <= last_column)", elements_left)
    }
% end
% -- `first` is the chunk's place along its line, which ends at `limit`.
% local function fetch(take_chunks, first, limit)
if (${name}_is_aligned && (${first} + ${lanes} <= ${limit} || ${first} >= ${limit})) {
    % take_chunks(nil)
%   if takes_tails then
} else if (${name}_is_aligned) {
    % take_chunks(("%s - %s"):format(limit, first))
%   end
} else {
    % include(has_bytes and loader.is_k_major and "product/gather_bytes.cl" or "product/gather.cl", { loader = loader })
}
% end
% if loader.is_decoded then
%   include("product/fetch_nbits.cl", { loader = loader, only_loads = false })
% elseif loader.is_k_major then
const int ${name}_k = k_start + ${name}_chunk * ${lanes};
%   fetch(along_k, name .. "_k", "k_end")
% else
%   fetch(along_columns, "weights_column", "job.result.columns")
% end
