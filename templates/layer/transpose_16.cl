// Transposes 16 lines of 16 words, by parting their even lanes from their odd ones four times.
% takes(name)
INLINE void ${name}(uint16 *lines)
{
% local rows = "lines[#]"
% for round = 1, 4 do
%   for at = 0, 15 do
%     local a, b = rows:gsub("#", at % 8 * 2), rows:gsub("#", at % 8 * 2 + 1)
%     local half = at < 8 and "even" or "odd"
    const uint16 round${round}_${at} = (uint16)(${a}.${half}, ${b}.${half});
%   end
%   rows = ("round%d_#"):format(round)
% end
% for at = 0, 15 do
    lines[${at}] = round4_${at};
% end
}
