// One prepared row times 16 columns. A last chunk overlaps the one before it.
% takes(name, elements, kind, ahead)
% local per_byte, chunk_bytes = bits and 8 // bits or 1, bits and 64 or 16 * weights.size
% local matrices = { weights, scales or nil, zeros or nil }
% local function parameters(index)
%   return matrices[index + 1]:with(("global const %s *@, const long @_stride"):format(matrices[index + 1].storage))
% end
% -- The scale or the zero point of each lane's block.
% local function of_blocks(matrix)
%   local count = math.max(elements // block, 1)
%   local loaded = widened(load(matrix:with(("@ + column * @_stride + k / %d"):format(block)), matrix.type, count),
%     matrix, count)
%   local lanes = count > 1 and ".s" .. each(16, function(at) return at * count // 16 end, "") or ""
%   return ("(float16)(%s%s)"):format(loaded, lanes)
% end
static __attribute__((noinline)) void ${name}(const ${bits and "chunk" or "float16"} *row, const int length,
    ${each(#matrices, parameters)}, float16 *result)
{
    float16 sums[16];
#pragma nounroll
    for (int first = 0; first < 16; first += 4) {
        float16 four[4] = {0, 0, 0, 0};
        // Memory is fastest if it is asked for in order.
        global const char *later = (global const char *)(in2 + (first + 4) * in2_stride) + ${ahead};
#pragma nounroll
        for (int next = 0; next < length; next += ${elements}, later += ${4 * chunk_bytes}) {
% if bits then
            fetch_ahead((global const char *)(in3 + first * in3_stride + 4 * next / ${block}) + ${ahead // 2});
% end
            const uint k = min(next, length - ${elements});
            const ${bits and "chunk" or "float16"} values = row[(uint)next / ${elements}];
#pragma unroll
            for (int j = 0; j < 4; j++) {
                const int column = first + j;
                global const ${weights.storage} *const from = in2 + column * in2_stride + k / ${per_byte};
                fetch_ahead(later + ${chunk_bytes} * j);
% if bits then
                const uint16 codes = ${load("(global const uint *)from", types.u32, 16)};
                four[j] = add_codes_${kind}(&values, &codes, ${of_blocks(scales)},
                    ${zeros and of_blocks(zeros) or 1 << bits - 1}, four[j]);
% else
                % local loaded = widened(load("from", weights.type, 16), weights, 16)
                four[j] = ${multiply_add("values", loaded, "four[j]", 16)};
% end
            }
        }
#pragma unroll
        for (int j = 0; j < 4; j++) {
            sums[first + j] = four[j];
        }
    }
    *result = ${use("sums_of_16", "layer/sums_of_16.cl", {})}(sums);
}
