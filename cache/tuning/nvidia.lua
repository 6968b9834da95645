-- NVIDIA GPUs that have no table of their own.
return {
  match = { kind = "gpu", vendor = "NVIDIA Corporation" },
  default = { group = 256, tile_bytes = 16384, waves = 16, products = "tensor-cores" },
  ["map.flat"] = { run = 1, unroll = 1 },
  ["map.rows"] = { group = 64, run = 4 },
  ["move.rows"] = { group = 64, run = 4 },
  ["map.pixels"] = { group = 64 },
  ["move.transpose"] = { tile_bytes = 32768 },
  ["product.general"] = { waves = 4 },
  ["product.mma"] = { waves = 4 },
  ["product.tiles"] = { waves = 4 },
  ["product.vector"] = { waves = 4 },
  ["product.wgmma"] = { waves = 2 },
  ["product.window"] = { group = 128 },
  ["softmax.rows"] = { group = 128 },
}
