// Any layout, one element at a time. A work-item takes ${run} of them, a work-group apart.
% takes(step, operands, inputs, run)
% assert(run <= 16)
% kernel(function()
    const uint first = group_number() * (GROUP * ${run}) + item_number();
    const uint end = min(job.walk.count, first + GROUP * ${run});
    if (first >= end) {
        return;
    }
    // Every load is issued before the first store, which might alias it.
%   for k = 0, run - 1 do
%     local index = plus("first", k, "GROUP")
    const uint i${k} = ${k == 0 and index or ("%s < end ? %s : first"):format(index, index)};
    % locate(job_walk(8), operands, "i" .. k, "_at" .. k)
%     for _, input in ipairs(inputs) do
    const ${input.storage} ${input}_${k} = ${input}[${input}_at${k}];
%     end
%   end
%   for k = 0, run - 1 do
    if (${plus("first", k, "GROUP")} < end) {
        out[out_at${k}] = ${apply(step, 1, listed(inputs, "@_" .. k))};
    }
%   end
% end)
