% -- Adds several values to `sum`. Unless they have indices, joining them in a tree first shortens the chain.
% -- Reads: x0, x1 and so on. Declares nothing.
% takes(accumulator, sum, count, index)
% local function tree(low, high)
%   if high - low == 1 then
%     return "x" .. low
%   end
%   local middle = (low + high) // 2
%   return ("%s_join(%s, %s)"):format(accumulator, tree(low, middle), tree(middle, high))
% end
% if index then
%   for u = 0, count - 1 do
${add_one(accumulator, sum, "x" .. u, index(u))};
%   end
% else
${add_one(accumulator, sum, tree(0, count), false)};
% end
