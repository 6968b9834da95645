% -- An if-else chain. `test(case)` gives a condition, and `body(case)` writes a branch.
% -- Declares nothing.
% takes(cases, test, body)
% if #cases == 1 then
%   body(cases[1])
% else
if (${test(cases[1])}) {
%   body(cases[1])
%   for number = 2, #cases - 1 do
} else if (${test(cases[number])}) {
%     body(cases[number])
%   end
} else {
%   body(cases[#cases])
}
% end
