% local unroll = math.min(profile.unroll, profile.run)
% local function load_input(input, index)
%   return load(("%s + %s"):format(input.name, index), input.type, lanes, ("%s >= 4 && %s + %d <= job.count"):format(index, index, lanes + 4))
% end
// All operands are contiguous. Vectors are aligned in the output.
% include("common/entry.cl", { job = "kiln_map_job" })
    % include("map/split.cl", { align = "true" })
    uint i = first;
% if unroll > 1 then
    for (; i + GROUP * ${(unroll - 1) * lanes} < end; i += GROUP * ${unroll * lanes}) {
%   for u = 0, unroll - 1 do
        const uint i${u} = i + GROUP * ${u * lanes};
%     for _, input in ipairs(inputs) do
        const ${vector(input.type, lanes)} ${input.name}_${u} = ${load_input(input, "i" .. u)};
%     end
%   end
%   for u = 0, unroll - 1 do
        ${store("out + i" .. u, apply(family, lanes, listed(inputs, "@_" .. u)), family.output, lanes, "job.stream")};
%   end
    }
% end
#pragma nounroll
    for (; i < end; i += GROUP * ${lanes}) {
% for _, input in ipairs(inputs) do
        const ${vector(input.type, lanes)} ${input.name}_lanes = ${load_input(input, "i")};
% end
        ${store("out + i", apply(family, lanes, listed(inputs, "@_lanes")), family.output, lanes, "job.stream")};
    }
    % include("map/edges.cl")
        out[i] = ${apply(family, 1, listed(inputs, "@[i]"))};
    }
}
