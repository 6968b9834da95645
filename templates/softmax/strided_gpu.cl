// A thread group to each row, of any stride. In each round a member holds ${unroll} elements, so a row that fits one
// round is read once. A member sums against a value within 1 of its own maximum, and scales the sum when that rises.
% takes(family, step, operands, out, inputs, unroll)
% local input, real = inputs[1], step.output
% local R, lowest = real.storage, real == types.f64 and "-DBL_MAX" or "-FLT_MAX"
% local partials = as_operand("partials", types.u64, 1)
% partials.is_written = true
% local function each_held(body, is_full)
#pragma unroll
            for (uint k = 0; k < ${unroll}; k++) {
%   if not is_full then
                if (k > 0 && k % 4 == 0 && k * job.thread_group.size >= job.length) {
                    break;
                }
%   end
                % body()
            }
% end
% -- Every load is issued before the first is used.
% local function load_round()
            const int left = end - first;
            global const ${input.storage} *const from = in1 + in1_at + first * in1_info.delta[KILN_ROW_SLOT];
            ${input.storage} raw[${unroll}];
            if (left > last) {
                % each_held(function()
                    held[k] = ${apply(step, 1, "from[(long)in1_stride * (int)k]")};
                % end, true)
            } else {
                % each_held(function()
                    raw[k] = (int)(k * job.thread_group.size) < left ? from[(long)in1_stride * (int)k] : 0;
                % end)
                % each_held(function()
                    held[k] = (int)(k * job.thread_group.size) < left ? ${apply(step, 1, "raw[k]")} : -INFINITY;
                % end)
            }
% end
% local function store_round(value)
            global ${out.storage} *const to = out + out_at + first * out_info.delta[KILN_ROW_SLOT];
            % each_held(function()
                const ${out.storage} result = ${normalised(value, 1)};
                if ((int)(k * job.thread_group.size) < (int)(end - first)) {
                    to[(long)out_stride * (int)k] = result;
                }
            % end)
% end
%
% kernel(function()
    % include("softmax/member.cl", { real = real })
    // The second reading starts where the first ended, which the cache still holds.
    const uint task = job.read_count ? job.tasks - 1 - group_number() : group_number();
    const uint chunk = divide(task, job.by_bands), row = (task - chunk * job.bands) * job.thread_group.width + place;
    const bool has_row = !idle && task < job.tasks && row < job.rows;
    const uint begin = has_row ? chunk * job.chunk + member : 0;
    const uint end = has_row ? min(job.length, chunk * job.chunk + job.chunk) : 0;
    const uint round = job.thread_group.size * ${unroll};
    % locate(row_walk, operands, "row", "_at")
    const int ${listed(operands, "@_stride = job.thread_group.size * (uint)@_info.delta[KILN_ROW_SLOT]")};
    const int last = round - job.thread_group.size;
    global ${R} *const pairs = (global ${R} *)partials + 2 * (size_t)row * job.slots;
    ${R} held[${unroll}], own = ${lowest}, sum = 0, error = 0;

    if (job.read_count) {
        % include("softmax/join_partials.cl", { real = real, largest = "own", first = "job.first_read + member",
        %   stride = "job.thread_group.size", count = "(has_row ? job.read_count : 0)" })
    } else {
#pragma nounroll
        for (uint first = begin; first < end; first += round) {
            % load_round()
            ${R} top = own, part = 0;
            % each_held(function()
                top = fmax(top, held[k]);
            % end)
            // Many small rises would each add a rounding error.
            top = top > own + 1 ? top : own;
            % each_held(function()
                const ${R} x = held[k] - top, term = ${exponential("x", 1)};
                held[k] = ${family.logarithm and "x" or "term"};
                part += term;
            % end)
            const ${R} shrinking = ${rescaling("own - top")}, before = sum * shrinking, term = part - error * shrinking;
            sum = before + term;
            error = sum - before - term;
            own = top;
        }
    }
    ${R} largest = own;
    % include("softmax/share.cl", { name = "largest", join = larger, unroll = 4 })
    const ${R} factor = ${rescaling("own - largest")};
    sum *= factor;
    % include("softmax/share.cl", { name = "sum", join = added, unroll = 4 })

    if (job.writes_partials) {
        if (has_row && member == 0) {
            pairs[2 * (job.first_written + chunk)] = largest;
            pairs[2 * (job.first_written + chunk) + 1] = sum;
        }
    } else if (job.length <= round) {
        const ${R} norm = ${family.logarithm and "largest - own + log(sum)" or "factor / sum"};
        const uint first = begin;
        % store_round("held[k]")
    } else {
        const ${R} norm = ${norm_of("sum")};
#pragma nounroll
        for (uint first = begin; first < end; first += round) {
            % load_round()
            % store_round(unnormalised("(held[k] - largest)", 1))
        }
    }
    // Without it, PoCL miscompiles the branches after the last barrier.
    barrier(CLK_LOCAL_MEM_FENCE);
% end, { out, input, partials })
