// A work-group copies a tile of whole rows to local memory in aligned vectors, and back. In between, each member of a
// row's thread group holds up to ${unroll} of its elements.
% takes(family, step, out, inputs, lanes, unroll)
% local input, real = inputs[1], step.output
% local R, V, vectors = real.storage, vector(real, lanes), (unroll + lanes - 1) // lanes
% local is_held = "(int)(k * job.thread_group.size) < left"
% local own = "buffered[first + k * job.thread_group.size * job.stride]"
% local function each_held(body)
#pragma unroll
        for (uint k = 0; k < ${unroll}; k++) {
            if (k * job.thread_group.size >= job.length) {
                break;
            }
            % body()
        }
% end
% local function each_vector(body)
#pragma unroll
    for (uint k = 0; k < ${vectors}; k++) {
        const uint at = body + (item_number() + k * GROUP) * ${lanes};
        if (at < body_end) {
            % body()
        }
    }
% end
% local function each_single(body)
#pragma nounroll
    for (uint single = item_number(); single < end - begin - (body_end - body); single += GROUP) {
        const uint at = begin + single + (begin + single < body ? 0 : body_end - body);
        % body()
    }
% end
%
% kernel(function()
    local ${V} buffered_vectors[GROUP * ${vectors} + 1];
    local ${R} *const buffered = (local ${R} *)buffered_vectors;
    % include("softmax/member.cl", { real = real })
    const uint tile = job.tile_rows * job.length, start = min(group_number() * tile, job.count);
    const uint begin = -${input:memory("to_boundary")}(in1 + start) % ${lanes};
    const uint end = begin + min(tile, job.count - start);
    const uint body = min(begin ? ${lanes}u : 0, end), body_end = max(body, end / ${lanes} * ${lanes});
    in1 += (long)start - begin;
    out += (long)start - begin;

    ${input.carrier} raw[${vectors}];
    % each_vector(function()
            raw[k] = ${input:pack(input:load_aligned("@ + at"))};
    % end)
    % each_single(function()
        buffered[at] = ${apply(step, 1, "in1[at]")};
    % end)
    % each_vector(function()
            *(local ${V} *)(buffered + at) = ${apply(step, lanes, input:unpack("raw[k]"))};
    % end)
    barrier(CLK_LOCAL_MEM_FENCE);

#pragma nounroll
    for (uint round = 0; round < job.tile_rows; round += job.thread_group.width) {
        const uint row = round + place, block = divide(row, job.by_stride);
        const uint row_start = begin + row + block * job.stride * (job.length - 1);
        const uint first = row_start + member * job.stride;
        const int left = !idle && row_start < end ? job.length - member : 0;
        ${R} held[${unroll}], largest = -INFINITY, sum = 0;
        % each_held(function()
            held[k] = ${is_held} ? ${own} : -INFINITY;
            largest = fmax(largest, held[k]);
        % end)
        % include("softmax/share.cl", { name = "largest", join = larger, unroll = 1 })
        % each_held(function()
            const ${R} x = held[k] - largest, term = ${exponential("x", 1)};
            held[k] = ${family.logarithm and "x" or "term"};
            sum += term;
        % end)
        % include("softmax/share.cl", { name = "sum", join = added, unroll = 1 })
        const ${R} norm = ${norm_of("sum")};
        % each_held(function()
            if (${is_held}) {
                ${own} = held[k] ${family.logarithm and "-" or "*"} norm;
            }
        % end)
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    % each_vector(function()
            const ${V} result = *(local ${V} *)(buffered + at);
            ${out:store("@ + at", apply(family.epilogue, lanes, "result"))};
    % end)
    % each_single(function()
        out[at] = ${apply(family.epilogue, 1, "buffered[at]")};
    % end)
    // Without it, PoCL miscompiles the branches after the last barrier.
    barrier(CLK_LOCAL_MEM_FENCE);
% end)
