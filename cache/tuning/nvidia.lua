-- NVIDIA GPUs that have no table of their own.
return {
  match = { kind = "gpu", vendor = "NVIDIA Corporation" },
  default = { group = 256, tile_bytes = 16384, waves = 16 },
  ["map.flat"] = { run = 1, unroll = 1 },
  ["map.rows"] = { group = 64, run = 4 },
  ["move.rows"] = { group = 64, run = 4 },
  ["map.pixels"] = { group = 64 },
  ["move.transpose"] = { tile_bytes = 32768 },
  ["softmax.rows"] = { group = 128 },
}
