% -- Stores sixteen pixels at `offset` in a line. `value` gives a channel's float16.
% -- Reads: s, pitch. May declare channel0 and so on. Sets line[].
% takes(stage, offset, value)
% local type, count = stage.type, depth(stage)
% local function target(channel) return "line + " .. in_line(stage, offset, channel, "pitch") end
% warm_output(stage, in_line(stage, offset, 0, 0))
% if count == 1 then
%   for channel = 0, planes(stage) - 1 do
${peek(target(channel), type, 16)} = ${encode_pixels(value(channel), type)};
%   end
% elseif type == types.u8 and count == 3 then
${use("store_rgb", "index/store_rgb.cl", {})}(${target(0)}, ${each(3, value)});
% else
%   for channel = 0, count - 1 do
const ${vector(type, 16)} channel${channel} = ${encode_pixels(value(channel), type)};
%   end
%   for part = 0, count - 1 do
%     local function element(at) return lane("channel" .. (16 * part + at) % count, (16 * part + at) // count, 16) end
${peek(target(16 * part), type, 16)} = ${build(type, 16, element)};
%   end
% end
