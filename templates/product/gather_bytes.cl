% -- gather.cl for bytes. It goes a word at a time, since sixteen loads for each chunk would take every register.
% -- Reads: k_end, NAME_k, and what open_loader.cl declares.
% -- Declares nothing. Sets NAME_chunks[], or the chunks in the buffer.
% takes(loader)
% local name, operand, count = loader.name, loader.operand, loader.count
% local function each_chunk(body)
#pragma unroll
    for (int i = 0; i < ${count}; i++) {
        % body(("%s[%s_at[i] + %s_shift]"):format(operand, name, name))
    }
% end
#pragma nounroll
for (int word = 0; word < 4; word++) {
    uint words[${count}] = {0};
    if (${name}_has_words) {
        const int k = ${name}_k + 4 * word;
        % include("product/locate_k.cl", {})
        % each_chunk(function(source)
        words[i] = ${loader.is_there} ? *(global const uint *)&${source} : (uchar)${loader.filler} * 0x1010101u;
        % end)
    } else {
#pragma unroll
        for (int byte = 0; byte < 4; byte++) {
            const int k = ${name}_k + 4 * word + byte;
            % include("product/locate_k.cl", {})
            % each_chunk(function(source)
            words[i] |= (uint)(uchar)(${loader.is_there} ? ${source} : ${loader.filler}) << 8 * byte;
            % end)
        }
    }
    % each_chunk(function()
    %   if loader.copy then
    ((local uint *)(${loader.buffered(loader.own_line, name .. "_chunk")}))[word] = words[i];
    %   else
    ${name}_chunks[i] = (int4)(${name}_chunks[i].yzw, words[i]);
    %   end
    % end)
}
