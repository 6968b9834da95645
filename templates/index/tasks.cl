// A work-group takes one task. An operand's name in capitals gives its element at some indices.
% takes(family, operands)
% declare_scope()
% local root = family.root
% local template = root.template:gsub("%*", on_cpu and "cpu" or "gpu")
% local type_of, rank_of, operand_of = {}, {}, {}
% for index, operand in ipairs(operands) do
%   local label, indices = root.labels.operands[index], coordinates(operand.form)
%   local wrapped = util.map(indices, function(name) return "(" .. name .. ")" end)
%   type_of[label], rank_of[label], operand_of[label] = operand.type, #indices, operand

#define ${label:upper()}(${table.concat(indices, ", ")}) ${place(operand.name, operand.form, wrapped)}
% end
% -- The condition that an operand's last axes are contiguous.
% local function is_dense(label, axes)
%   local operand, dense, tests = operand_of[label], "1", { "true" }
%   for axis = rank_of[label], rank_of[label] - axes + 1, -1 do
%     if not operand.form.is_idle[axis] then
%       tests[#tests + 1] = ("s->%s_stride%d == %s"):format(operand, axis - 1, dense)
%       dense = (dense == "1" and "" or dense .. " * ") .. operand.form.extents[axis]
%     end
%   end
%   return table.concat(tests, " && ", math.min(#tests, 2))
% end

% kernel(function()
    const uint unit = job.first + group_number();
    const int self = item_number();
    if (unit >= job.end) {
        return;
    }
    % include("index/unit.cl",
    %   { names = root.labels.loops, extents = root.loops, operands = operands, family = family })
    % for _, label in ipairs(util.sorted_keys(root.named)) do
    %   local value = root.named[label]
    %   local is_size = math.type(value) or not value.type
    const ${is_size and "int" or value.type.storage} ${label} = ${is_size and value or scalar(value)};
    % end
    % include(template, util.merged(root.settings or {}, { type_of = type_of, rank_of = rank_of, is_dense = is_dense }))
    % if not on_cpu then
    // PoCL miscompiles branches after the last barrier.
    barrier(CLK_LOCAL_MEM_FENCE);
    % end
% end)
