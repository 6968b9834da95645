% -- The loops of an indexed reduction. A term that does not depend on the channel has one total. With a `gang`, the
% -- innermost loop runs along the row, and the totals of its pixels lie side by side in `gang`.
% takes(stage, spelling, at, gang)
% local formula, combine, bounds = stage.formula, stage.formula.combine, {}
% for _, type in ipairs(types.of("integer float")) do
%   bounds[type.storage] = type.min and { lowest = type.min, highest = type.max } or bounds[type.storage]
% end
% local x = at[stages.inner_place(stage)]
% local function held(kind, index, slot)
%   return (gang and "gang->%s%d[%s][%s - first]" or "%s%d[%s]"):format(kind, index, slot, x)
% end
% local function joined(text, a, b)
%   return spell(text, spelling.real, function(word) return word == "a" and a or word == "b" and b or nil end)
% end
% local function add_terms(by_channel, slot)
%   for index, term in ipairs(formula.terms) do
%     if by_channel == (spelling.reaches[term.label].by_channel or false) then
%       local total, value = "total" .. index, "term" .. index
const ${term.storage} ${total} = ${held("totals", index, slot)};
%       origin(term.origin)
const ${term.storage} ${value} = (${spelling:text(term.expr)});
%       if combine.beats then
const bool wins${index} = (${value} ${combine.beats} ${total}) | ((${value} != ${value}) & (${total} == ${total}));
const int place${index} = ${held("places", index, slot)};
${held("places", index, slot)} = wins${index} ? count : place${index};
${held("totals", index, slot)} = wins${index} ? ${value} : ${total};
%       else
%         origin(combine.origin)
${held("totals", index, slot)} = ${joined(combine.join, total, value)};
%       end
%     end
%   end
% end
% local function add_pixel()
%   add_terms(false, 0)
%   each_channel(stage, at, function(channel)
%     add_lets(spelling, #formula.across, true)
%     add_terms(true, channel)
%   end)
% end
% local function add_loop(level)
%   local axis = formula.across[level]
%   if not axis and gang then
#pragma clang loop vectorize(assume_safety) vectorize_width(16) interleave_count(1)
for (int ${x} = first; ${x} < end; ${x}++) {
%     for each_level = 0, #formula.across do
    %   add_lets(spelling, each_level, false)
%     end
    % add_pixel()
}
%   elseif not axis then
%     add_pixel()
%   end
%   if not axis then
count++;
%     return
%   elseif stages.is_unrolled(stage) or level == #formula.across and not on_cpu then
#pragma unroll${stages.is_unrolled(stage) and "" or " 4"}
%   end
for (int ${axis.label}_ = 0; ${axis.label}_ < (int)${stage.across[level]}; ${axis.label}_++) {
    % if not gang then
    %   add_lets(spelling, level, false)
    % end
    % add_loop(level + 1)
}
% end
% for index, term in ipairs(formula.terms) do
%   local slots = spelling:slots(term)
%   local identity = bounds[term.storage][combine.identity] or "(" .. joined(combine.identity) .. ")"
%   if gang then
for (int ${x} = first; ${x} < end; ${x}++) {
%     for slot = 0, slots - 1 do
%       origin(combine.origin)
    ${held("totals", index, slot)} = ${identity};
%       if combine.beats then
    ${held("places", index, slot)} = 0;
%       end
%     end
}
%   else
%     origin(combine.origin)
${term.storage} totals${index}[${slots}] = {${each(slots, function() return identity end)}};
%     if combine.beats then
int places${index}[${slots}] = {0};
%     end
%   end
% end
uint count = 0;
% add_loop(1)
