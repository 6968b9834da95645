-- Mesa's driver for Mali. Its limits are those of mali.lua. Never timed.
return {
  match = { kind = "gpu", vendor = "Arm" },
  default = { group = 64, features = {} },
  ["map.flat"] = { run = 1, unroll = 1, max_lanes = 8 },
  ["map.rows"] = { max_lanes = 4 },
  ["map.pixels"] = { max_lanes = 4 },
  ["map.planar"] = { max_lanes = 4 },
  ["map.tiles"] = { tile_bytes = 1024 },
  ["pad.rows"] = { max_lanes = 4 },
  ["product.window"] = { max_lanes = 4 },
}
