// Loads the words that follow each of sixteen offsets, two at a time where it can. Volatile keeps the compiler from
// making gathers of the loads, which many CPUs run several times more slowly.
% takes(name, count)
INLINE void ${name}(global const uchar *bytes, volatile const int *offsets, uint16 *words)
{
% local function loaded(lanes, skipped, from)
%   local loose = use("loose_uint" .. suffix(lanes), "lib/loose_vector.cl", { type = types.u32, lanes = lanes })
%   return each(16 // lanes, function(index)
%     local address = plus(("bytes + offsets[%d]"):format(from + index), skipped)
%     return ("((volatile global const %s *)(%s))->lanes"):format(loose, address)
%   end)
% end
% for word = 0, count - 2, 2 do
    const uint16 low${word} = (uint16)(${loaded(2, 4 * word, 0)});
    const uint16 high${word} = (uint16)(${loaded(2, 4 * word, 8)});
    words[${word}] = (uint16)(low${word}.even, high${word}.even);
    words[${word + 1}] = (uint16)(low${word}.odd, high${word}.odd);
% end
% if count % 2 == 1 then
    words[${count - 1}] = (uint16)(${loaded(1, 4 * (count - 1), 0)});
% end
}
