% -- Joins a vector's lanes by halves.
% -- Reads: NAME_lanes. Declares: NAME8, NAME4 and so on, down to the result in NAME1.
% takes(name, join, type, lanes)
% local width, from = lanes // 2, name .. "_lanes"
% while width >= 1 do
const ${vector(type, width)} ${name}${width} = ${join(from .. ".lo", from .. ".hi")};
%   from, width = name .. width, width // 2
% end
