-- Every parameter, and every strategy's section.
local content = {
  match = { kind = "gpu", vendor = "Vendor", device = "Device" },
  default = { deal = "runs", group = 4, vector_bytes = 32, run = 9, unroll = 3, tile_bytes = 2048, waves = 5,
    stream_bytes = 4096 },
}
for name in ([[map.general map.flat map.rows map.pixels map.planar move.general move.rows move.pixels move.planar
  move.transpose move.dynamic pad.general pad.rows reduce.general reduce.finish reduce.rows reduce.columns
  reduce.short softmax.general softmax.rows softmax.columns]]):gmatch("%S+") do
  content[name] = { vector_bytes = 16 }
end
return content
