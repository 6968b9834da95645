% -- Fetches both sides' chunks of four elements into the arrays NAME_chunks.
% takes(sides, start)
% for _, side in ipairs(sides) do
%   local function keep(value)
${side.name}_chunks[i] = ${value};
%   end
%   include("product/fetch_side.cl", { side = side, start = start, gathered = keep, single = false,
%     whole = function(offset, is_there)
%       keep(("%s ? %s : (%s)0"):format(is_there, vector_at(side.operand, offset, 4), vector(element, 4)))
%     end })
% end
