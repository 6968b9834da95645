% -- Transposes in registers the square block that starts `offset` elements past x in row y, into the tile. Each round
% -- interleaves pairs of rows, in units twice as long as the last. The change of type also keeps the compiler from
% -- folding the rounds into one costly shuffle.
% -- Reads: x, y, in_pitch. Declares nothing. Sets tile[].
% takes(step, block, offset, pitch)
% local type = step.output
% local span, rows, columns, unit = 1, "row", { 0 }, nil
{
% for r = 0, block - 1 do
%   local pointer = plus(("in1 + (%s) * in_pitch + x"):format(plus("y", r)), offset)
    const ${vector(type, block)} row${r} = ${apply(step, block, load(pointer, step.inputs[1].type, block))};
% end
% while span < block do
%   local count = block // span
%   unit = vector(types.integer(type.size * span, false), count)
%   for r = 0, block - 1 do
%     local pair, half = r % (block // 2) * 2, r // (block // 2)
%     local function source(l)
%       return lane(("as_%s(%s%d)"):format(unit, rows, pair + l % 2), (half * count + l) // 2, count)
%     end
    const ${unit} by${span}_${r} = (${unit})(${each(count, source)});
%   end
%   for at = 1, span do columns[span + at] = columns[at] + count // 2 end
%   rows, span = ("by%d_"):format(span), span * 2
% end
% for r = 0, block - 1 do
    *(${unit} *)(tile + (${plus("x", offset + columns[r + 1])}) * ${pitch} + y) = ${rows}${r};
% end
}
