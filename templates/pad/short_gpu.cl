// A work-group first finds each row in its part of a dense output, once. Each work-item then gathers ${run} words, a
// work-group apart, with all their loads in flight together.
% takes(step, out, inputs, lanes, run)
% local function each_element(body)
%   for k = 0, run - 1 do
%     for l = 0, lanes - 1 do
%       body(k * lanes + l, k, l)
%     end
%   end
% end
% local function find_sources(source)
%   each_element(function(element, k, l)
%     if l == 0 then
            number = divide(at${k}, job.by_size[0]);
            column = at${k} - number * width;
%     else
            number += column + 1 == width;
            column = column + 1 == width ? 0 : column + 1;
%     end
            row = rows[number - first_row];
            source${element} = ${source};
%   end)
% end
% kernel(function()
    local int rows[GROUP * ${run * lanes} / 2 + 2];
    % split_into_vectors("job.count")
    const int width = job.size[0], stride = in1_info.delta[0], origin = job.origin[0];
    const uint start = first - item_number() * ${lanes}, stop = min(body_end, start + GROUP * ${run * lanes});
    const uint first_row = divide(start, job.by_size[0]);
    const uint end_row = start < stop ? divide(stop - 1, job.by_size[0]) + 1 : 0;
#pragma nounroll
    for (uint number = first_row + item_number(); number < end_row; number += GROUP) {
        % find_row("rows[number - first_row]", "number", 8)
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (start < stop) {
        // Past the end, the last word is written again.
%   for k = 0, run - 1 do
        const uint at${k} = min(${plus("first", k * lanes, "GROUP")}, stop - ${lanes});
%   end
        int number, column, row, ${each(run * lanes, "source#")};
        if (job.mode == KILN_PAD_CONSTANT) {
            % find_sources("(row >= 0) & ((uint)(origin + column) < (uint)job.extent[0]) ? "
            %   .. "row + (origin + column) * stride : -1")
        } else {
            % find_sources(find_source("row", "origin + column", "stride"))
        }
%   each_element(function(element)
        const ${inputs[1].storage} raw${element} = in1[(uint)max(source${element}, 0)];
%   end)
%   for k = 0, run - 1 do
%     local result = out:build(function(l)
%       return ("source%d < 0 ? %s : %s"):format(k * lanes + l, border(true), apply(step, 1, "raw" .. k * lanes + l))
%     end)
%     if lanes > 1 then
        *(global uint *)(out + at${k}) = as_uint(${result});
%     else
        out[at${k}] = ${result};
%     end
%   end
    }
    % include("pad/rows_edges.cl", { rank = 8, stride = "stride" })
    // Without it, PoCL miscompiles the branches after the last barrier.
    barrier(CLK_LOCAL_MEM_FENCE);
% end)
