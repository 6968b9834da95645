% -- The loops of an indexed reduction. A term that does not depend on the channel has one total.
% takes(stage, spelling, at, add_lets)
% local formula, combine, bounds = stage.formula, stage.formula.combine, {}
% for _, type in ipairs(types.of("integer float")) do
%   bounds[type.storage] = type.min and { lowest = type.min, highest = type.max } or bounds[type.storage]
% end
% local function joined(text, a, b)
%   return spell(text, spelling.real, function(word) return word == "a" and a or word == "b" and b or nil end)
% end
% local function add_terms(by_channel, slot)
%   for index, term in ipairs(formula.terms) do
%     if by_channel == (spelling.reaches[term.label].by_channel or false) then
%       local total, value = ("totals%d[%s]"):format(index, slot), "term" .. index
%       origin(term.origin)
const ${term.storage} ${value} = (${spelling:text(term.expr)});
%       if combine.beats then
const bool wins${index} = ${value} ${combine.beats} ${total} || (${value} != ${value} && ${total} == ${total});
places${index}[${slot}] = wins${index} ? count : places${index}[${slot}];
${total} = wins${index} ? ${value} : ${total};
%       else
%         origin(combine.origin)
${total} = ${joined(combine.join, total, value)};
%       end
%     end
%   end
% end
% local function add_loop(level)
%   local axis = formula.across[level]
%   if not axis then
%     add_terms(false, 0)
%     each_channel(stage, at, function(channel)
%       add_lets(level, true)
%       add_terms(true, channel)
%     end)
count++;
%     return
%   end
%   if stages.is_unrolled(stage) or level == #formula.across and not on_cpu then
#pragma unroll${stages.is_unrolled(stage) and "" or " 4"}
%   end
for (int ${axis.label}_ = 0; ${axis.label}_ < (int)${stage.across[level]}; ${axis.label}_++) {
    % add_lets(level, false)
    % add_loop(level + 1)
}
% end
% for index, term in ipairs(formula.terms) do
%   local slots = spelling.reaches[term.label].by_channel and channels(stage) or 1
%   local identity = bounds[term.storage][combine.identity] or "(" .. joined(combine.identity) .. ")"
%   origin(combine.origin)
${term.storage} totals${index}[${slots}] = {${each(slots, function() return identity end)}};
%   if combine.beats then
int places${index}[${slots}] = {0};
%   end
% end
uint count = 0;
% add_loop(1)
