-- It names every strategy.
local names = {}
for name in ([[
  attention.blocks attention.general attention.mma attention.tiles index.general index.rows index.tasks
  map.flat map.general map.pixels map.planar map.rows map.tiles move.dynamic move.general move.pixels
  move.planar move.rows move.tiles move.transpose norm.general norm.rows pad.general pad.rows pad.short
  pad.tiles product.blocks product.finish product.general product.mma product.registers product.tiles
  product.vector product.wgmma product.window reduce.broadcast reduce.columns reduce.finish reduce.general
  reduce.rows reduce.short softmax.columns softmax.general softmax.rows softmax.short softmax.strided
]]):gmatch("%S+") do
  names[#names + 1] = name
end

pipeline "square" {
  inputs = { "f32 x[n, n]" },
  strategies = names,
  body = function(op, x) return op.matmul(x, x) end,
}
