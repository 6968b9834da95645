// Loads the words that follow each of sixteen offsets, two at a time where it can.
% takes(name, count)
INLINE void ${name}(global const uchar *bytes, const int *offsets, uint16 *words)
{
% local function loaded(lanes, skipped, from)
%   local type = lanes == 8 and types.u64 or types.u32
%   return build(type, 64 // lanes, function(index)
%     local address = plus(("bytes + offsets[%d]"):format(from + index), skipped)
%     return ("as_%s(%s)"):format(type.storage, load(address, types.u8, lanes))
%   end)
% end
% for word = 0, count - 2, 2 do
    const uint16 low${word} = as_uint16(${loaded(8, 4 * word, 0)});
    const uint16 high${word} = as_uint16(${loaded(8, 4 * word, 8)});
    words[${word}] = (uint16)(low${word}.even, high${word}.even);
    words[${word + 1}] = (uint16)(low${word}.odd, high${word}.odd);
% end
% if count % 2 == 1 then
    words[${count - 1}] = ${loaded(4, 4 * (count - 1), 0)};
% end
}
