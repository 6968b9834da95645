% -- Merges the lanes of a result by halves.
% -- Reads: lanes<lanes>, such as lanes8. Declares: lanes4 and so on down to lanes1, and result.
% takes(reduction, lanes)
% local indexed = reduction.rule == "index"
% -- A sum of narrow lanes could overflow here, so it widens first.
% local type, width = reduction.adds and reduction.total or reduction.lane, lanes // 2
% while width >= 1 do
%   local halves, from = accumulator(type, width), "lanes" .. width * 2
%   local function half(side)
%     local value = convert(from .. ".value." .. side, width * 2 == lanes and reduction.lane or type, type, width)
%     return ("%s_of(%s)"):format(halves, commas(value, indexed and from .. ".index." .. side))
%   end
const ${halves}_result lanes${width} = ${halves}_merge(${half("lo")}, ${half("hi")});
%   width = width // 2
% end
% local totals = accumulator(reduction.total, 1)
${totals}_result result = ${totals}_of(lanes1.value${indexed and ", lanes1.index" or ""});
