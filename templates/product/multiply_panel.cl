% -- Adds a block of rows times the panel to its `own` sums. The first block may fill the panel as it goes, which hides
% -- the copy, and a last one of few rows goes in pairs. Meanwhile the early blocks ask for the next panel's weights.
% -- Reads: i, own, vectors, packed[], is_read_in_place[], is_blank[], and what open_panel.cl declares.
% -- Declares: asked, later.
% takes(weights, tile, pitch, may_skip_packing)
% local block = "i / " .. tile.block_rows
% local function call(name, how, operands)
%   how.multiply, how.warms = multiply_add_function(16), not nbits and weights
%   local later = ("later%s, k_stride, asked < count ? pace : 0"):format(how.vectors == 1 and " + 16 * v" or "")
%   local source = how.fills and "in2 + column, weights_shifts"
${block_product(name, how)}(${commas(operands, "count, k_start == 0", how.warms and later, source)});
% end
% local function multiply(vectors)
%   local function packed()
%     call("multiply_by_" .. vectors, { vectors = vectors }, ("packed + i * %d, panel[v], own + v"):format(pitch))
%   end
%   if may_skip_packing then
if (is_read_in_place[${block}]) {
    % call("multiply_in_place_by_" .. vectors, { vectors = vectors, pitch = false },
    %   "in1, input_at + i, input_shifts, panel[v], own + v")
} else {
    % packed()
}
%   else
%     packed()
%   end
% end
% local function in_pairs()
#pragma nounroll
for (int pair = 0; pair < rows - i; pair += 2) {
    % call("multiply_pair", { vectors = 4, rows = 2 },
    %   ("packed + (i + pair) * %d, panel[0], own + 4 * pair"):format(pitch))
}
% end
% local ways = {}
% local function add_way(is_built, test, write)
%   ways[#ways + 1] = is_built and { test = test, write = write } or nil
% end
% add_way(not nbits, "is_filled_late && i == 0", function()
%   call("multiply_and_fill", { vectors = 4, fills = weights }, "packed, panel[0], own")
% end)
% add_way(has_window, ("is_blank[%s]"):format(block), function() include("product/add_blank.cl", { tile = tile }) end)
% add_way(true, "is_wide && rows - i <= 4", in_pairs)
% add_way(true, "true", function() include("product/by_vectors.cl", { multiply = multiply }) end)
% if not nbits then
const int asked = ${block} * pace * ((count + 7) / 8);
global const ${weights.storage} *const later = next_panel + asked * k_stride;
% end
% branches(ways, function(way) return way.test end, function(way) way.write() end)
