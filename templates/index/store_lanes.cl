% -- Stores the pixels of a work-item's lanes, in vectors where the output's layout allows.
% takes(output, root, lanes, inner, at_lane)
% local count, rank, packed = channels(root), #root.extents, output.form.packed
% local is_interleaved, is_planar = root.channel == rank and packed >= 2, inner == rank and packed >= 1
% for channel = 0, count - 1 do
%   local function value(lane)
%     local element = is_interleaved and channel * lanes + lane or lane * count + channel
%     return ("%s_pixel%d[%d]"):format(output, element // count, element % count)
%   end
%   if lanes > 1 and (is_interleaved or is_planar) then
%     local first = "&" .. place(output.name, output.form, at_lane(0, is_planar and channel or 0))
${store(plus(first, is_planar and 0 or channel * lanes), build(output.type, lanes, value), output.type, lanes)};
%   else
%     for lane = 0, lanes - 1 do
${place(output.name, output.form, at_lane(lane, channel))} = ${output}_pixel${lane}[${channel}];
%     end
%   end
% end
