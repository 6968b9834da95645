// A work-group takes ${tile.rows} by ${tile.columns} sums, ${tile.k} of k at a time. It multiplies one pair of tiles in
// local memory while it fetches the next into registers. A work-item's sums are blocks of 4 by 4.
% takes(tile, group, is_k_major)
% local input, weights = loaders({ rows = tile.rows, columns = tile.columns, k = tile.k, lanes = 4 * term_elements,
%   threads = group, is_k_major = is_k_major })
% local terms = tile.k // term_elements
% local blocks, vectors = tile.thread_rows // 4, tile.thread_columns // 4
% local threads_across, slice_threads = tile.columns // tile.thread_columns, group // tile.slices
% local pitch = { [input] = tile.rows // 4, [weights] = tile.columns // 4 }
% -- In local memory, both tiles have a line for each term of k.
% local function line_of(loader, buffer, k)
%   return ("(%s_tile + (%s * %d + %s) * %d)"):format(loader.name, buffer, terms, k, pitch[loader])
% end
% -- So a k-major operand is transposed on its way in. A swizzle makes those stores hit different banks.
% local function swizzle_of(chunk)
%   return (terms == 16 and "%s * 2" or "%s %% 8"):format(chunk)
% end
% local function store_chunks(loader)
%   local name = loader.name
#pragma unroll
    for (int i = 0; i < ${loader.count}; i++) {
        const ${SUM4} values = ${loader.terms(name .. "_chunks[i]")};
        const int line = ${loader.own_line};
%   if loader.is_k_major then
        const int place = line ^ ${swizzle_of(name .. "_chunk")} * 4;
%     for lane = 0, 3 do
        ((local ${SUM} *)${line_of(loader, "buffer", name .. "_chunk * 4 + " .. lane)})[place] = values.s${lane};
%     end
%   else
        ${line_of(loader, "buffer", "line")}[weights_chunk] = values;
%   end
    }
% end
% local block = { sums = "sums", lanes = 4, rows = tile.thread_rows, vectors = vectors,
%   row_of = ("first_row + own_y * 4 + i / 4 * %d + i %% 4"):format(tile.rows // blocks),
%   column_of = ("first_column + (own_x + j * %d) * 4"):format(threads_across) }
% local function zero_terms(part)
%   include("product/zero_terms.cl", { part = part, rows = block.rows, vectors = vectors, column_of = block.column_of,
%     value_of = function(i) return lane_of("values", i, 4) end, weights_of = function(j) return "weights" .. j end })
% end
% -- The kernel opens with the work-item's number `self`, and the tile's first_row, first_column and split.
% tile_kernel({ bands = true }, function()
    local ${SUM4} input_tile[${2 * terms * pitch[input]}], weights_tile[${2 * terms * pitch[weights]}];
    const int slice = ${tile.slices > 1 and "self / " .. slice_threads or 0};
    const int own_x = self % ${threads_across}, own_y = self % ${slice_threads} / ${threads_across};
    const int k_begin = split * job.k_per_split, k_end = min(job.result.k, k_begin + job.k_per_split);
    % include("product/open_loader.cl", { loader = input })
    % include("product/open_loader.cl", { loader = weights })
    ${input.chunk_type} input_chunks[${input.count}];
    ${weights.chunk_type} weights_chunks[${weights.count}];
    % local zeros = ("{%s}"):format(each(vectors, ("(%s)0"):format(SUM4)))
    ${SUM4} sums[${tile.thread_rows}][${vectors}] = {${each(tile.thread_rows, zeros)}};
    % zero_terms("open")

    for (int k_start = k_begin, buffer = 0; k_start < k_end + ${tile.k}; k_start += ${tile.k}, buffer ^= 1) {
        if (k_start < k_end) {
            % include("product/fetch.cl", { loader = input })
            % include("product/fetch.cl", { loader = weights })
        }
        if (k_start > k_begin) {
#pragma unroll
            for (int at = 0; at < 16; at++) {
                const int k = slice * 16 + at, swizzle = ${swizzle_of("(slice * 4 + at / 4)")};
                local const ${SUM4} *weights =
                    ${line_of(weights, "(buffer ^ 1)", "k")} + (own_x${is_k_major and " ^ swizzle" or ""});
                local const ${SUM4} *values = ${line_of(input, "(buffer ^ 1)", "k")} + (own_y ^ swizzle);
            % for j = 0, vectors - 1 do
                const ${SUM4} weights${j} = weights[${j * threads_across}];
            % end
            % for i = 0, blocks - 1 do
                const ${SUM4} values${i} = values[${i * tile.rows // 4 // blocks}];
            % end
            % for i = 0, tile.thread_rows - 1 do
            %   for j = 0, vectors - 1 do
            %     local sum = ("sums[%d][%d]"):format(i, j)
                ${sum} = ${add_terms(lane_of("values", i, 4), "weights" .. j, sum)};
            %   end
            % end
            % zero_terms("add")
            }
        }
        % include("product/apply_prologue.cl", { loader = input, start = "k_start", chunk = "input_chunks[i]" })
        % store_chunks(input)
        % store_chunks(weights)
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    % zero_terms("close")
% if tile.slices > 1 then
    // Each slice of the work-group has summed its own part of k.
    local ${SUM4} *shared = input_tile + self;
%   for i = 0, 3 do
    shared[${i * group}] = sums[${i}][0];
%   end
    barrier(CLK_LOCAL_MEM_FENCE);
    if (slice == 0) {
%   for i = 0, 3 do
        sums[${i}][0] = ${each(tile.slices, ("shared[%d + # * %d]"):format(i * group, slice_threads), " + ")};
%   end
        % include("product/put_block.cl", block)
    }
% else
    % include("product/put_block.cl", block)
% end
    barrier(CLK_LOCAL_MEM_FENCE);
% end)
