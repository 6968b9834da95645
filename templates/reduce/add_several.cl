% -- Adds x0, x1 and so on to `sum`. Unless they have indices, joining them in a tree first shortens the chain.
% takes(accumulator, sum, count, index)
% local function tree(low, high)
%   local middle = (low + high) // 2
%   return high - low == 1 and "x" .. low or ("%s_join(%s, %s)"):format(accumulator, tree(low, middle),
%     tree(middle, high))
% end
% for u = 0, index and count - 1 or 0 do
${add_one(accumulator, sum, index and "x" .. u or tree(0, count), index and index(u))};
% end
