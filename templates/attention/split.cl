// A work-group takes four queries that share their keys, one in each lane of a float4, and a part of the keys. A slot
// of work-items takes eight keys at a time, each member 16 bytes of them, and keeps a softmax of its own.
% takes(inputs, lanes, columns)
% local keys, values = inputs[2], inputs[3]
% local members = columns // lanes
% local slots = 128 // members
% local step, pitch, RAW = 8 * slots, members + 1, vector(keys.type, lanes)
% local function each_key(body)
#pragma unroll
    for (int i = 0; i < 8; i++) {
        const int own = i * ${slots} + slot;
        if (start + i * ${slots} < end) {
            % body()
        }
    }
% end
% -- The new position is not in the cache, which another work-group may be writing it to.
% local function fetch(target, operand, width)
%   local function from(loader)
%     each_key(function()
        ${target}[i] = start + own < cached_end && member * ${lanes} < ${width} ? ${loader} : (uint4)0;
%     end)
%   end
%   local pointer = ("%s + ((start + own) * %s + member * %d)"):format(operand, stride(operand, "x"), lanes)
    if (${is_aligned(operand, lanes, { "x" })}) {
        % from(("*(global const uint4 *)(%s)"):format(pointer))
    } else {
        % from(("as_uint4(vload%d(0, %s))"):format(lanes, pointer))
    }
% end
% local function fetch_step()
%   fetch("raw_keys", keys, "job.head_dim")
%   fetch("raw_values", values, "job.result.columns")
% end
% local function widened_key(raw, new)
%   local chosen = has_cache and ("start + own == cached_end && own_new ? %s[member] : %s"):format(new, raw) or raw
    const ${sum_type(lanes)} floats = ${widened(("as_%s(%s)"):format(RAW, chosen), keys, lanes)};
% end
% local function four(pattern)
%   return build(types.f32, 4, pattern)
% end
% attention_kernel({ all_queries = true }, function()
    local float4 shared[${step * pitch}], scores[${step}], query_tile[${columns}];
    const int member = self % ${members}, slot = self / ${members};
    % include("attention/split_range.cl", {})
    int heads[4], places[4];
#pragma unroll
    for (int r = 0; r < 4; r++) {
        % locate_row("min(first_row + r, last_row)")
        heads[r] = y;
        places[r] = x;
    }
% if has_cache then
    local uint4 new_key[${members}], new_value[${members}];
    const bool own_new = job.appends && begin <= past && past < end;
    const int cached_end = own_new ? past : end;
% else
    const int cached_end = end;
% end
    uint4 raw_keys[8], raw_values[8];
    % include("attention/stage_rows.cl", { inputs = inputs, columns = columns, meanwhile = function()
    int start = begin;
    %   fetch_step()
    % end })
    barrier(CLK_LOCAL_MEM_FENCE);
    const float4 own_queries[] = {${each(lanes, ("query_tile[member * %d + #]"):format(lanes))}};
    const bool is_first = split == 0 && slot == 0;
    float4 running_max = is_first ? ${four(function(r) return first_max(("heads[%d]"):format(r)) end)} : -INFINITY;
    float4 running_sum = is_first ? ${first_sum} : 0, sums[${lanes}] = {${each(lanes, "(float4)0")}};
#pragma nounroll
    while (start < end) {
        % each_key(function()
        %   widened_key("raw_keys[i]", "new_key")
        float4 products = 0;
        %   for at = 0, lanes - 1 do
        products = ${multiply_add(("own_queries[%d]"):format(at), lane("floats", at, lanes), "products", 4)};
        %   end
        shared[own * ${pitch} + member] = products;
        % end)
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int own = self; own < ${step}; own += GROUP) {
            const int key = start + own;
            float4 own_scores = -INFINITY;
            if (key < end) {
                float4 products = 0;
#pragma unroll 16
                for (int other = 0; other < ${members}; other++) {
                    products += shared[own * ${pitch} + other];
                }
            % for r = 0, 3 do
                own_scores.s${r} =
                    ${score("products.s" .. r, ("places[%d]"):format(r), "key", ("heads[%d]"):format(r))};
            % end
            }
            scores[own] = own_scores;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        float4 new_max = running_max;
        % each_key(function()
        new_max = fmax(new_max, scores[own]);
        % end)
        const float4 base = ${base_of("new_max", 4)}, rescale = ${exponential("running_max - base", 4)};
        running_max = new_max;
        running_sum *= rescale;
    % for at = 0, lanes - 1 do
        sums[${at}] *= rescale;
    % end
        % each_key(function()
        const float4 weights = ${exponential("scores[own] - base", 4)};
        running_sum += weights;
        %   widened_key("raw_values[i]", "new_value")
        %   for at = 0, lanes - 1 do
        sums[${at}] = ${multiply_add("weights", lane("floats", at, lanes), ("sums[%d]"):format(at), 4)};
        %   end
        % end)
        start += ${step};
        if (start < end) {
            % fetch_step()
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (member == 0) {
        scores[slot] = running_max;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    float4 whole_max = running_max;
#pragma unroll
    for (int other = 0; other < ${slots}; other++) {
        whole_max = fmax(whole_max, scores[other]);
    }
    const float4 share = ${exponential(("running_max - (%s)"):format(base_of("whole_max", 4)), 4)};
% for at = 0, lanes - 1 do
    shared[${at} * (GROUP + 1) + self] = sums[${at}] * share;
% end
    if (member == 0) {
        scores[${slots} + slot] = running_sum * share;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int slot_at = self; slot_at < ${4 * columns}; slot_at += GROUP) {
        const int column = slot_at % ${columns}, r = slot_at / ${columns}, row = first_row + r;
        local const float4 *const parts = shared + column % ${lanes} * (GROUP + 1) + column / ${lanes};
        float sum = 0, total = 0;
#pragma unroll
        for (int other = 0; other < ${slots}; other++) {
            sum += ((local const float *)(parts + other * ${members}))[r];
            total += ((local const float *)(scores + ${slots} + other))[r];
        }
        if (row <= last_row && column <= last_column) {
            const float its_max = r < 2 ? (r ? whole_max.s1 : whole_max.s0) : r == 2 ? whole_max.s2 : whole_max.s3;
            % include("attention/put_part.cl",
            %   { row = "row", column = "column", sum = "sum", running_max = "its_max", running_sum = "total" })
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
% end)
