-- Arm's driver for Mali. From published limits, and never timed. Older Malis allow a kernel with many registers only
-- 64 work-items. Each has 64 registers, which arithmetic on 16 bytes at a time overflows.
return {
  match = { kind = "gpu", vendor = "ARM" },
  default = { group = 64, features = { "f16" } },
  ["attention.join"] = { unroll = 4 },
  ["map.flat"] = { run = 1, unroll = 1, max_lanes = 8 },
  ["map.rows"] = { max_lanes = 4 },
  ["map.pixels"] = { max_lanes = 4 },
  ["map.planar"] = { max_lanes = 4 },
  ["map.tiles"] = { tile_bytes = 1024 },
  ["move.rows"] = { max_lanes = 4 },
  ["move.tiles"] = { tile_bytes = 1024 },
  ["norm.rows"] = { unroll = 2 },
  ["pad.rows"] = { max_lanes = 4 },
  ["product.matvec"] = { unroll = 4, max_lanes = 4 },
  ["product.registers"] = { max_lanes = 8 },
  ["product.window"] = { max_lanes = 4 },
  ["softmax.rows"] = { unroll = 2, max_lanes = 4 },
  ["softmax.strided"] = { tile_bytes = 2048 },
}
