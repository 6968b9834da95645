// Any layout, one element at a time.
% include("common/entry.cl", { job = "kiln_map_job" })
    const uint first = group_number() * (GROUP * ${profile.run}) + item_number();
    const uint end = min(job.count, first + GROUP * ${profile.run});
% if serial then
    for (uint i = first; i < end;) {
        % include("common/locate.cl", { index = "i", to = "_at", walk = "map", levels = 7, declare = true })
        const uint row_end = min(end, (divide(i, job.period[1]) + 1) * job.inner);
#pragma clang loop vectorize(disable) unroll(disable)
        for (; i < row_end; i++) {
            out[out_at] = ${apply(family, 1, listed(inputs, "@[@_at]"))};
% for _, operand in ipairs(operands) do
            ${operand.name}_at += (uint)${operand.name}_info.delta[0];
% end
        }
    }
% else
    if (first >= end) {
        return;
    }
    // Every load is issued before the first store, which might alias it.
% for step = 0, profile.run - 1 do
    const uint i${step} = first + GROUP * ${step} < end ? first + GROUP * ${step} : first;
    % include("common/locate.cl", { index = "i" .. step, to = "_at" .. step, walk = "map", levels = 7, declare = true })
% for _, input in ipairs(inputs) do
    const ${input.type.storage} ${input.name}_${step} = ${input.name}[${input.name}_at${step}];
% end
% end
% for step = 0, profile.run - 1 do
    if (first + GROUP * ${step} < end) {
        out[out_at${step}] = ${apply(family, 1, listed(inputs, "@_" .. step))};
    }
% end
% end
}
