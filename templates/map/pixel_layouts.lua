-- How an input of the pixels strategy may lie in memory. runtime/engines/map/pixels.c accepts the same ones.
-- A kernel loads `vectors` vectors for each vector of pixels, and shuffles them into the output's order.
--
--   strides   from pixel to pixel and, if it matters, from channel to channel
--   start     of the loads, from the first pixel's first channel
--   position  of a pixel's channel among the loaded lanes

local function layout(fields)
  fields.start = fields.start or function() return 0 end
  fields.vectors = fields.vectors or function(channels) return channels end
  return fields
end

local layouts = {
  dense = layout({
    strides = function(channels) return channels, 1 end,
    position = function(pixel, channel, channels) return pixel * channels + channel end,
  }),
  reversed_channels = layout({
    strides = function(channels) return channels, -1 end,
    start = function(channels) return 1 - channels end,
    position = function(pixel, channel, channels) return pixel * channels + channels - 1 - channel end,
  }),
  reversed_pixels = layout({
    strides = function(channels) return -channels end,
    start = function(channels, lanes) return (1 - lanes) * channels end,
    position = function(pixel, channel, channels, lanes) return (lanes - 1 - pixel) * channels + channel end,
  }),
  planes = layout({
    strides = function() return 1 end,
    position = function(pixel, channel, _, lanes) return channel * lanes + pixel end,
  }),
  each_pixel = layout({
    strides = function() return 1 end,
    vectors = function() return 1 end,
    position = function(pixel) return pixel end,
  }),
  -- One value for each channel, which each device's template spreads in its own way.
  each_channel = { strides = function() return 0 end },
}

layouts.of_moves = { layouts.dense, layouts.reversed_channels, layouts.reversed_pixels, layouts.planes }
layouts.of_maps = { layouts.dense, layouts.each_pixel, layouts.each_channel }

return layouts
