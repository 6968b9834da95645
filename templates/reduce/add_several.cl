% -- Adds values x0, x1, ... to `sum`. Joining them in a tree first shortens the dependent chain.
% if family.reduction.rule == "index" then
%   for u = 0, count - 1 do
${sums}_add(${sum}, x${u}, ${index(u)});
%   end
% else
%   local function tree(low, high)
%     local middle = (low + high) // 2
%     return high - low == 1 and "x" .. low or ("%s_join(%s, %s)"):format(sums, tree(low, middle), tree(middle, high))
%   end
${sums}_add(${sum}, ${tree(0, count)}, 0);
% end
