// A work-group takes one task. An operand's name in capitals gives its element at some indices.
% takes(family, operands)
% declare_scope()
% local root = family.root
% local template = root.template:gsub("%*", on_cpu and "cpu" or "gpu")
% local labels, names = {}, root.labels.loops
% for index, operand in ipairs(operands) do
%   local indices = coordinates(operand.form)
%   labels[root.labels.operands[index]] = operand.type
%   local wrapped = util.map(indices, function(name) return "(" .. name .. ")" end)

#define ${root.labels.operands[index]:upper()}(${table.concat(indices, ", ")}) ${place(operand.name, operand.form, wrapped)}
% end

% kernel(function()
    const uint unit = job.first + group_number();
    const int self = item_number();
    if (unit >= job.end) {
        return;
    }
    % include("index/unit.cl", { names = names, extents = root.loops, operands = operands, family = family })
    % for _, label in ipairs(util.sorted_keys(root.named)) do
    %   local value = root.named[label]
    %   local is_size = math.type(value) or not value.type
    const ${is_size and "int" or value.type.storage} ${label} = ${is_size and value or scalar(value)};
    % end
    % include(template, util.merged(root.settings or {}, { type_of = labels }))
% end)
