% -- Joins one pixel's terms to their totals: first those that all its channels share, and then each channel's.
% -- Reads: the formula's lets, and what across.cl declares. Declares: totalN, termN, and maybe winsN and placeN.
% takes(stage, formatter, at, is_batched)
% local formula, combine = stage.formula, stage.formula.combine
% local function held(name, index, slot)
%   if is_batched then
%     return ("batch->%s%d[%s][%s - first]"):format(name, index, slot, at[stages.inner_place(stage)])
%   end
%   return ("%s%d[%s]"):format(name, index, slot)
% end
% local function add_term(index, slot)
%   local term, total, value = formula.terms[index], "total" .. index, "term" .. index
const ${term.storage} ${total} = ${held("totals", index, slot)};
%   origin(term.origin)
const ${term.storage} ${value} = (${formatter:text(term.expr)});
%   if combine.beats then
const bool wins${index} = (${value} ${combine.beats} ${total}) | ((${value} != ${value}) & (${total} == ${total}));
const int place${index} = ${held("places", index, slot)};
${held("places", index, slot)} = wins${index} ? count : place${index};
${held("totals", index, slot)} = wins${index} ? ${value} : ${total};
%   else
%     origin(combine.origin)
${held("totals", index, slot)} = ${format_join(combine.join, formatter, total, value)};
%   end
% end
% for index, term in ipairs(formula.terms) do
%   if not formatter.reaches[term.label].by_channel then
%     add_term(index, 0)
%   end
% end
% each_channel(stage, at, function(channel)
%   add_lets(formatter, #formula.across, true)
%   for index, term in ipairs(formula.terms) do
%     if formatter.reaches[term.label].by_channel then
%       add_term(index, channel)
%     end
%   end
% end)
