// All operands are contiguous. A work-item takes vectors a work-group apart, aligned in the output.
% takes(step, out, inputs, lanes, run, unroll, profile)
% unroll = math.min(unroll, run)
% local function load_inputs(i, suffix)
%   local roomy = ("%s >= 4 && %s + %d <= job.count"):format(i, i, lanes + 4)
%   for _, input in ipairs(inputs) do
        const ${input.vector} ${input}${suffix} = ${input:load("@ + " .. i, roomy)};
%     if profile.on_cpu then
        fetch_ahead(${input} + ${i} + ${profile.prefetch_bytes // input.size});
%     end
%   end
% end
% local function store_result(i, suffix)
        ${out:store("@ + " .. i, apply(step, lanes, listed(inputs, "@" .. suffix)), "job.stream")};
% end
% kernel(function()
    % split_into_vectors("job.count")
    uint i = first;
%   if unroll > 1 then
    for (; i + GROUP * ${(unroll - 1) * lanes} < end; i += GROUP * ${unroll * lanes}) {
%     for u = 0, unroll - 1 do
        const uint i${u} = ${plus("i", u * lanes, "GROUP")};
%       load_inputs("i" .. u, "_" .. u)
%     end
%     for u = 0, unroll - 1 do
%       store_result("i" .. u, "_" .. u)
%     end
    }
%   end
#pragma nounroll
    for (; i < end; i += GROUP * ${lanes}) {
%   load_inputs("i", "_lanes")
%   store_result("i", "_lanes")
    }
    % each_edge("job.count", function()
        out[i] = ${apply(step, 1, listed(inputs, "@[i]"))};
    % end)
% end)
