% -- Loads each input's next vector of pixels as NAME_0, NAME_1 and so on, and computes result0 and
% -- so on. `known` may give each input's layout; otherwise it is tested at run time.
% local channels, layouts = variant, {}
% local function element(position) return lane("raw" .. position // lanes, position % lanes, lanes) end
% -- source(pixel, channel) names a loaded vector and lane.
% local function shuffle(input, source)
%   for part = 0, channels - 1 do
%     local lanes_of_part = build(input.type, lanes, function(l)
%       local position = part * lanes + l
%       return source(position // channels, position % channels)
%     end)
    ${input.name}_${part} = ${pack(lanes_of_part, input.type, lanes)};
%   end
% end
% local function load_parts(input, start, step)
%   for part = 0, channels - 1 do
    const ${vector(input.type, lanes)} raw${part} = ${load(("%s + %s + %d * %s"):format(input.name, start, part, step), input.type, lanes, "roomy")};
%   end
% end
% local function fetch_parts(input, address)
%   for line = 0, serial and (channels * lanes * input.type.size - 1) // 64 or -1 do
    fetch_ahead(${address} + ${line * 64 // input.type.size});
%   end
% end
% function layouts.dense(input, x)
%   fetch_parts(input, ("%s + %s_at + %d"):format(x, x, 2048 // input.type.size))
%   load_parts(input, x .. "_at", lanes)
%   for part = 0, channels - 1 do
    ${x}_${part} = ${pack("raw" .. part, input.type, lanes)};
%   end
% end
% function layouts.reversed_channels(input, x)
%   fetch_parts(input, ("%s + %s_at + %d"):format(x, x, 2048 // input.type.size))
%   load_parts(input, ("%s_at - %d"):format(x, channels - 1), lanes)
%   shuffle(input, function(pixel, channel) return element(pixel * channels + channels - 1 - channel) end)
% end
% function layouts.reversed_pixels(input, x)
%   if serial then
    // Hardware follows rising addresses best, so the next row is fetched front to back.
    const long next_row = in1_info.delta[1] - ${channels} * (long)job.inner;
%     fetch_parts(input, ("in1 + in1_at + (job.inner <= 16384 ? next_row + %d * ((int)job.inner - 2 * left + 1) : -2048)"):format(channels))
%   end
%   load_parts(input, ("%s_at - %d"):format(x, (lanes - 1) * channels), lanes)
%   shuffle(input, function(pixel, channel) return element((lanes - 1 - pixel) * channels + channel) end)
% end
% function layouts.planes(input, x)
%   load_parts(input, x .. "_at", x .. "_channel")
%   shuffle(input, function(pixel, channel) return lane("raw" .. channel, pixel, lanes) end)
% end
% function layouts.each_pixel(input, x)
    const ${vector(input.type, lanes)} raw = ${load(("%s + %s_at"):format(x, x), input.type, lanes, "roomy")};
%   shuffle(input, function(pixel) return lane("raw", pixel, lanes) end)
% end
% function layouts.each_channel(input, x)
%   for part = 0, serial and channels - 1 or -1 do
    ${x}_${part} = ((unaligned_${vector(input.type, lanes)} *)${x}_pattern)[${part}].lanes;
%   end
%   if not serial then
    const ${input.type.storage} ${each(channels, function(c) return ("raw%d = %s[%s_at + %d * %s_channel]"):format(c, x, x, c, x) end)};
%     shuffle(input, function(_, channel) return "raw" .. channel end)
%   end
% end
const bool roomy = left >= ${lanes + 4} && left + 4 <= job.inner;
% for index, input in ipairs(inputs) do
%   local choices = known and { known[index] } or family.moves and { "dense", "reversed_channels", "reversed_pixels", "planes" } or { "dense", "each_pixel", "each_channel" }
${carrier(input.type, lanes)} ${each(channels, function(part) return input.name .. "_" .. part end)};
%   for number, layout in ipairs(choices) do
${number > 1 and "} else " or ""}${number < #choices and ("if (%s) "):format(has_pixel_layout(input.name, layout, channels)) or ""}{
%     layouts[layout](input, input.name)
%   end
}
% end
% for part = 0, channels - 1 do
const ${vector(family.output, lanes)} result${part} = ${apply(family, lanes, unpack_each(inputs, "_" .. part, lanes))};
% end
