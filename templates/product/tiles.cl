// A work-group takes ${shape.rows} by ${shape.columns} sums, ${unroll} terms at a time. It multiplies one pair of
// tiles in local memory while it fetches the next into registers. A work-item's sums are blocks of 4 by 4.
% takes(inputs, shape, unroll, group, is_deep)
% local input, weights = new_sides(inputs, { rows = shape.rows, columns = shape.columns, depth = unroll, lanes = 4,
%   items = group, is_deep = is_deep })
% local sides, blocks, vectors = { input, weights }, shape.high // 4, shape.wide // 4
% local across, team = shape.columns // shape.wide, group // shape.slices
% local pitch = { [input] = shape.rows // 4, [weights] = shape.columns // 4 }
% local function line_of(side, buffer, term)
%   return ("(%s_tile + (%s * %d + %s) * %d)"):format(side.name, buffer, unroll, term, pitch[side])
% end
% -- A deep side is transposed on its way in. Each chunk's lines are shuffled, so that those stores hit different banks.
% local function shuffle(chunk) return (unroll == 16 and "%s * 2" or "%s %% 8"):format(chunk) end
% local function stage(side)
#pragma unroll
    for (int i = 0; i < ${side.count}; i++) {
        const float4 values = ${decode(side.name .. "_chunks[i]", element, 4)};
        const int line = ${side.name}_line + i * ${side.step};
%   if side.is_deep then
        const int place = line ^ ${shuffle(side.name .. "_chunk")} * 4;
%     for lane = 0, 3 do
        ((local float *)${line_of(side, "buffer", side.name .. "_chunk * 4 + " .. lane)})[place] = values.s${lane};
%     end
%   else
        ${line_of(side, "buffer", "line")}[weights_chunk] = values;
%   end
    }
% end
% local function put_sums()
%   include("product/put_block.cl", { high = shape.high, vectors = vectors,
%     row_of = ("first_row + own_y * 4 + i / 4 * %d + i %% 4"):format(shape.rows // blocks),
%     column_of = ("first_column + (own_x + j * %d) * 4"):format(across) })
% end
% tile_kernel({ bands = true }, function()
    local float4 input_tile[${2 * unroll * pitch[input]}], weights_tile[${2 * unroll * pitch[weights]}];
    const int slice = ${shape.slices > 1 and "self / " .. team or 0};
    const int own_x = self % ${across}, own_y = self % ${team} / ${across};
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
            for (int at = 0; at < 16; at++) {
                const int term = slice * 16 + at, shuffled = ${shuffle("(slice * 4 + at / 4)")};
                local const float4 *weights =
                    ${line_of(weights, "(buffer ^ 1)", "term")} + (own_x${is_deep and " ^ shuffled" or ""});
                local const float4 *values = ${line_of(input, "(buffer ^ 1)", "term")} + (own_y ^ shuffled);
            % for j = 0, vectors - 1 do
                const float4 weights${j} = weights[${j * across}];
            % end
            % for block = 0, blocks - 1 do
                const float4 values${block} = values[${block * shape.rows // 4 // blocks}];
            % end
            % for i = 0, shape.high - 1 do
            %   for j = 0, vectors - 1 do
            %     local sum = ("sums[%d][%d]"):format(i, j)
                ${sum} = ${multiply_add("(float4)" .. lane_of("values", i, 4), "weights" .. j, sum, 4)};
            %   end
            % end
            }
        }
        % stage(input)
        % stage(weights)
        barrier(CLK_LOCAL_MEM_FENCE);
    }
% if shape.slices > 1 then
    local float4 *shared = input_tile + self;
%   for i = 0, 3 do
    shared[${i * group}] = sums[${i}][0];
%   end
    barrier(CLK_LOCAL_MEM_FENCE);
    if (slice == 0) {
%   for i = 0, 3 do
        sums[${i}][0] = ${each(shape.slices, ("shared[%d + # * %d]"):format(i * group, team), " + ")};
%   end
        % put_sums()
    }
% else
    % put_sums()
% end
    barrier(CLK_LOCAL_MEM_FENCE);
% end)
