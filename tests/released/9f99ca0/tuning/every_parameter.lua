-- Every parameter, and every strategy's section.
local content = {
  match = { kind = "gpu", vendor = "Vendor", device = "Device" },
  default = { deal = "interleaved", products = "registers", group = 64, vector_bytes = 32, max_lanes = 8, run = 2,
    unroll = 4, tile_bytes = 8192, waves = 5, stream_bytes = 4096, line_bytes = 128, prefetch_bytes = 512 },
}
for name in ([[
  attention.blocks attention.general attention.mma attention.tiles index.general index.rows index.tasks
  map.flat map.general map.pixels map.planar map.rows map.tiles move.dynamic move.general move.pixels
  move.planar move.rows move.tiles move.transpose norm.general norm.rows pad.general pad.rows pad.short
  pad.tiles product.blocks product.finish product.general product.mma product.registers product.tiles
  product.vector product.wgmma product.window reduce.broadcast reduce.columns reduce.finish reduce.general
  reduce.rows reduce.short softmax.columns softmax.general softmax.rows softmax.short softmax.strided
]]):gmatch("%S+") do
  content[name] = { vector_bytes = 16 }
end
return content
