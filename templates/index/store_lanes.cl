% -- Stores the pixels of a work-item's lanes, in vectors where the output's layout allows.
% -- Reads: s, the row's coordinates, and NAME_pixel0[] and so on. Declares nothing.
% takes(output, root, lanes, inner, at_lane)
% local count, rank, packed = channels(root), #root.extents, output.form.packed
% local is_interleaved, is_planar = root.channel == rank and packed >= 2, inner == rank and packed >= 1
% for channel = 0, count - 1 do
%   local function value(lane)
%     local element = is_interleaved and channel * lanes + lane or lane * count + channel
%     return ("%s_pixel%d[%d]"):format(output, element // count, element % count)
%   end
%   local first = plus("&" .. place(output.name, output.form, at_lane(0, is_planar and channel or 0)),
%     is_planar and 0 or channel * lanes)
%   if lanes == 1 or not (is_interleaved or is_planar) then
%     for lane = 0, lanes - 1 do
${place(output.name, output.form, at_lane(lane, channel))} = ${output}_pixel${lane}[${channel}];
%     end
%   else
${store(first, build(output.type, lanes, value), output.type, lanes)};
%   end
% end
