// A work-group takes ${shape.rows} by ${shape.columns} sums, ${unroll} terms at a time. It multiplies one pair of tiles
// in local memory while it fetches the next into registers. A work-item's sums are blocks of 4 by 4, spread over the
// tile.
% takes(inputs, shape, unroll, group, is_deep)
% local input, weights = new_sides(inputs, { rows = shape.rows, columns = shape.columns, depth = unroll, lanes = 4,
%   items = group, is_deep = is_deep })
% local sides, blocks, vectors, across = { input, weights }, shape.high // 4, shape.wide // 4,
%   shape.columns // shape.wide
% -- A deep side is transposed on its way in. Each chunk's lines are shuffled, so that those stores hit different banks.
% local function stage(buffer)
%   for _, side in ipairs(sides) do
#pragma unroll
    for (int i = 0; i < ${side.count}; i++) {
        const float4 values = ${decode(side.name .. "_chunks[i]", element, 4)};
        const int line = ${side.name}_line + i * ${side.step};
%     if side.is_deep then
%       for lane = 0, 3 do
        ((local float *)${side.name}_tile[${buffer}][${side.name}_chunk * 4 + ${lane}])[line ^ ${side.name}_chunk * 8] =
            values.s${lane};
%       end
%     else
        weights_tile[${buffer}][line][weights_chunk] = values;
%     end
    }
%   end
% end
% tile_kernel({ bands = true }, function()
    local float4 input_tile[2][${unroll}][${shape.rows // 4}], weights_tile[2][${unroll}][${shape.columns // 4}];
    const int own_x = self % ${across}, own_y = self / ${across};
    % include("product/part_range.cl", {})
    % for _, side in ipairs(sides) do
    %   include("product/open_side.cl", { side = side })
    ${vector(element, 4)} ${side.name}_chunks[${side.count}];
    % end
    float4 sums[${shape.high}][${vectors}] = {${each(shape.high, ("{%s}"):format(each(vectors, "(float4)0")))}};
    for (int start = first_term, buffer = 0; start < end_term + ${unroll}; start += ${unroll}, buffer ^= 1) {
        if (start < end_term) {
            % include("product/fetch_chunks.cl", { sides = sides, start = "start" })
        }
        if (start > first_term) {
#pragma unroll
            for (int term = 0; term < ${unroll}; term++) {
            % for j = 0, vectors - 1 do
                const float4 weights${j} =
                    weights_tile[buffer ^ 1][term][(own_x${is_deep and " ^ term / 4 * 2" or ""}) + ${j * across}];
            % end
            % for block = 0, blocks - 1 do
                const float4 values${block} =
                    input_tile[buffer ^ 1][term][(own_y ^ term / 4 * 2) + ${block * shape.rows // 4 // blocks}];
            % end
            % for i = 0, shape.high - 1 do
            %   for j = 0, vectors - 1 do
            %     local sum = ("sums[%d][%d]"):format(i, j)
                ${sum} = ${multiply_add("(float4)" .. lane_of("values", i, 4), "weights" .. j, sum, 4)};
            %   end
            % end
            }
        }
        % stage("buffer")
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    % include("product/put_block.cl", { high = shape.high, vectors = vectors,
    %   row_of = ("first_row + own_y * 4 + i / 4 * %d + i %% 4"):format(shape.rows // blocks),
    %   column_of = ("first_column + (own_x + j * %d) * 4"):format(across) })
    barrier(CLK_LOCAL_MEM_FENCE);
% end)
