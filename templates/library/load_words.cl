// Loads the words that follow each of sixteen offsets, two at a time where it can. Volatile keeps the compiler from
// making gathers of the loads, which many CPUs run several times more slowly.
% takes(name, count)
INLINE void ${name}(global const uchar *bytes, volatile const int *offsets, uint16 *words)
{
% local function loaded(type, skipped, from)
%   local word = use("loose_" .. type.storage, "index/loose_vector.cl", { type = type, lanes = 1 })
%   return build(type, 64 // type.size, function(index)
%     local address = plus(("bytes + offsets[%d]"):format(from + index), skipped)
%     return ("((volatile global const %s *)(%s))->lanes"):format(word, address)
%   end)
% end
% for word = 0, count - 2, 2 do
    const uint16 low${word} = as_uint16(${loaded(types.u64, 4 * word, 0)});
    const uint16 high${word} = as_uint16(${loaded(types.u64, 4 * word, 8)});
    words[${word}] = (uint16)(low${word}.even, high${word}.even);
    words[${word + 1}] = (uint16)(low${word}.odd, high${word}.odd);
% end
% if count % 2 == 1 then
    words[${count - 1}] = ${loaded(types.u32, 4 * (count - 1), 0)};
% end
}
