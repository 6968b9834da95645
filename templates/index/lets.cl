% -- Declares the lets that belong in one loop of a formula: that of a `level` of `across`, or that of the channel.
% takes(spelling, level, by_channel)
% for _, let in ipairs(spelling.formula.lets) do
%   local reach = spelling.reaches[let.label]
%   if by_channel and reach.by_channel and reach.level <= level
%     or not by_channel and not reach.by_channel and reach.level == level then
%     origin(let.origin)
const ${let.storage} ${let.label}_ = (${spelling:text(let.expr)});
%   end
% end
