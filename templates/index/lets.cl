% -- The lets that belong in one loop of a formula: that of a `level` of `across`, or that of the channel.
% -- Reads: s, is_inside, and the formula's coordinates and constants. Declares each let's name, with _ after it.
% takes(formatter, level, by_channel)
% for _, let in ipairs(formatter.formula.lets) do
%   local reach = formatter.reaches[let.label]
%   local belongs = not reach.by_channel and reach.level == level
%   if by_channel then
%     belongs = reach.by_channel and reach.level <= level
%   end
%   if belongs then
%     origin(let.origin)
const ${let.storage} ${let.label}_ = (${formatter:text(let.expr)});
%   end
% end
