// Rows of any stride. A vector lies across many rows, or along one of a few long ones.
% takes(family, step, operands, out, inputs, lanes, profile)
% local capacity = math.max(1, profile.tile_bytes // (step.output.size * lanes))
% local shared = { family = family, step = step, operands = operands, out = out, input = inputs[1],
%   capacity = capacity }
% local partials = as_operand("partials", types.u64, 1)
% partials.is_written = true
% kernel(function()
    const uint groups = get_num_groups(0) * get_num_groups(1), batch = (job.tasks + groups - 1) / groups;
    const uint first = group_number() * batch, end = min(job.tasks, first + batch);
    ${vector(step.output, lanes)} kept[${capacity}];
    if (job.thread_group.is_across) {
        % include("softmax/across_rows.cl", shared)
    } else {
        % include("softmax/along_rows.cl", shared)
    }
% end, { out, inputs[1], partials })
