// A work-group takes ${shape.rows} by ${shape.columns} sums, ${shape.depth} terms at a time, through ${shape.stages}
// stages of local memory that fill while others are multiplied. The sums then go back through local memory, to be
// written in whole vectors.
% takes(inputs, shape, group, is_deep, is_wgmma)
% local input, weights = new_sides(inputs, { rows = shape.rows, columns = shape.columns, depth = shape.depth, lanes = 8,
%   items = group, is_deep = is_deep })
% local stage_chunks, ahead = (shape.rows + shape.columns) * shape.depth // 8, shape.stages - 1 - shape.lag
% local per_row = shape.columns // 8
% local chunks = math.max(shape.stages * stage_chunks, shape.rows * (per_row + 1))
% local function place(side, line, chunk)
%   return ("stage + %d + %s(%s, %s, %d, %d)"):format(side == input and 0 or shape.rows * shape.depth // 8,
%     ptx("swizzled"), line, chunk, side.per_line, side.lines)
% end
% local lines_left = { [input] = "job.result.rows - first_row", [weights] = "job.result.columns - first_column" }
% local function fetch()
    if (next < end_term) {
        local uint4 *stage = memory + filled * ${stage_chunks};
%   for _, side in ipairs({ input, weights }) do
%     local line = ("%s_line + i * %d"):format(side.name, side.step)
%     local target = place(side, line, side.name .. "_chunk")
%     include("product/fetch_side.cl", { side = side, start = "next", whole = function(offset, is_there)
        ${shape.columns < 64 and "copy_cached_chunk" or "copy_chunk"}(${target}, ${side.operand}, ${offset},
            ${is_there} & ${side.is_deep and ("(%s < %s)"):format(line, lines_left[side]) or "true"});
%     end, gathered = function(value)
        *(${target}) = as_uint4(${value});
%     end, single = is_wgmma and function(value)
        ((local ushort *)(${target}))[lane] = ${value};
%     end })
%   end
    }
    commit_copies();
    filled = filled + 1 < ${shape.stages} ? filled + 1 : 0;
% end
% -- Each work-item has two neighbouring sums in every block of 8 by 8.
% local function each_pair(unroll, body)
#pragma ${unroll}
    for (int i = 0; i < ${shape.high // 8}; i++) {
#pragma ${unroll}
        for (int j = 0; j < ${shape.wide // 8}; j++) {
            const int row = warp_row + i * 8 + (lane >> 2);
            const int column = warp_column + j * 8 + (lane & 3) * 2;
            float *pair = sums[i / 2][j] + i % 2 * 2;
            % body()
        }
    }
% end
% local function each_row(unroll, body)
#pragma ${unroll}
    for (int i = 0; i < ${shape.rows * per_row // group}; i++) {
        const int row = min(first_row + self / ${per_row} + i * ${group // per_row}, last_row);
        local const uint4 *chunk = memory + (row - first_row) * ${per_row + 1} + self % ${per_row};
        % split_row("row")
        % find_rows()
        % body()
    }
% end
% tile_kernel({ bands = true }, function()
    local uint4 memory[${chunks}] __attribute__((aligned(${is_wgmma and 1024 or 16})));
    const int lane = self % 32;
    const int warp_row = self / ${32 * shape.columns // shape.wide} * ${shape.high};
    const int warp_column = self / 32 % ${shape.columns // shape.wide} * ${shape.wide};
    % include("product/part_range.cl", {})
    % include("product/open_side.cl", { side = input })
    % include("product/open_side.cl", { side = weights })
    float sums[${shape.high // 16}][${shape.wide // 8}][4];
    % each_pair("unroll", function()
    pair[0] = pair[1] = 0;
    % end)
    // The first turns only fetch.
    int filled = 0, used = ${shape.stages - ahead};
#pragma nounroll
    for (int next = first_term; next < end_term + ${ahead * shape.depth}; next += ${shape.depth}) {
        AWAIT_COPIES(${ahead - 1});
    % if is_wgmma then
#if HAS_PTX
        __asm__ volatile("fence.proxy.async.shared::cta;" ::: "memory");
#endif
    % end
        barrier(CLK_LOCAL_MEM_FENCE);
    % if not is_wgmma or shape.lag > 0 then
    %   fetch()
    % end
        if (next >= first_term + ${ahead * shape.depth}) {
            local const uint4 *stage = memory + used * ${stage_chunks};
#if HAS_PTX
        % include(("product/multiply_%s.cl"):format(is_wgmma and "wgmma" or "mma"),
        %   { shape = shape, input = input, weights = weights, place = place })
#else
        % each_pair("nounroll", function()
        for (int at = 0; at < ${2 * shape.depth}; at++) {
            const int term = at / 2, own = column + at % 2;
            const ushort value = ((local const ushort *)(${place(input, "row", "term / 8")}))[term % 8];
        %   local line, along = is_deep and "own" or "term", is_deep and "term" or "own"
            const ushort weight = ((local const ushort *)(${place(weights, line, along .. " / 8")}))[${along} % 8];
            pair[at % 2] += ${decode("value", element, 1)} * ${decode("weight", element, 1)};
        }
        % end)
#endif
        }
    % if is_wgmma and shape.lag == 0 then
    %   fetch()
    % end
    % if is_wgmma then
#if HAS_PTX
        __asm__ volatile("wgmma.wait_group.sync.aligned ${shape.lag};" ::: "memory");
#endif
    % end
        used = used + 1 < ${shape.stages} ? used + 1 : 0;
    }
    % if is_wgmma then
#if HAS_PTX
    __asm__ volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
    %   each_pair("unroll", function()
    __asm__ volatile("" : "+f"(pair[0]), "+f"(pair[1]));
    %   end)
#endif
    % end
    barrier(CLK_LOCAL_MEM_FENCE);
    if (job.result.parts > 1) {
        % each_pair("unroll", function()
        global float *first = ${partial_at("first_row + row", "first_column + column")};
        if (first_row + row <= last_row && first_column + column <= last_column) {
            first[0] = pair[0];
        }
        if (first_row + row <= last_row && first_column + column < last_column) {
            first[1] = pair[1];
        }
        % end)
    } else {
        % each_pair("unroll", function()
        ((local uint *)memory)[row * ${4 * (per_row + 1)} + column / 2] = pack_pair(pair[0], pair[1]);
        % end)
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const int column = first_column + self % ${per_row} * 8;
    if (job.result.parts == 1 && column <= last_column) {
        if (${takes_vectors(8)}) {
            % each_row("unroll 4", function()
            %   put_stored("as_ushort8(*chunk)", "column", 8)
            % end)
        } else {
            % each_row("nounroll", function()
#pragma nounroll
            for (int at = 0; at < min(job.result.columns - column, 8); at++) {
                % put_stored("((local const ushort *)chunk)[at]", "column + at", 1)
            }
            % end)
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
% end)
