-- From `kiln tune` with driver 580.178.04. For pad.rows, reduce.columns, reduce.short and softmax.rows
-- the vendor's values do better in the benchmark.
return {
  match = { kind = "gpu", vendor = "NVIDIA Corporation", device = "NVIDIA H100 80GB HBM3" },
  ["map.flat"] = { group = 256, vector_bytes = 16, run = 1, unroll = 1 },
  ["map.pixels"] = { group = 64, vector_bytes = 16 },
  ["map.rows"] = { group = 64, vector_bytes = 16, run = 4 },
  ["move.pixels"] = { group = 256, vector_bytes = 16 },
  ["move.planar"] = { group = 256, vector_bytes = 8, run = 1 },
  ["move.rows"] = { group = 64, vector_bytes = 16, run = 4 },
  ["move.transpose"] = { group = 256, tile_bytes = 32768 },
  ["reduce.rows"] = { group = 256, vector_bytes = 16, unroll = 4, waves = 16 },
}
