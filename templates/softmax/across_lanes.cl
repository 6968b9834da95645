% -- Joins the lanes of `sum_lanes` or `largest_lanes` by halves, into `sum1` or `largest1`.
% local width, from = lanes // 2, name .. "_lanes"
% while width >= 1 do
%   local low, high = from .. ".lo", from .. ".hi"
const ${vector(family.output.compute, width)} ${name}${width} = ${name == "sum" and low .. " + " .. high or larger(low, high)};
%   from, width = name .. width, width // 2
% end
