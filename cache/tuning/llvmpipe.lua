-- Mesa's driver for the CPU. It spreads work-items over a vector's lanes as a GPU does, and it miscompiles the CPU's
-- reduce.short, so it gets the GPU's algorithms. Never timed.
return {
  match = { kind = "cpu", vendor = "Mesa" },
  default = { deal = "interleaved", group = 128, vector_bytes = 16, run = 1, unroll = 4, tile_bytes = 8192, waves = 32,
    stream_bytes = 0 },
  ["map.general"] = { run = 4 },
  ["move.general"] = { run = 4 },
  ["map.flat"] = { run = 2, unroll = 2 },
  ["map.rows"] = { run = 2 },
  ["move.rows"] = { run = 2 },
  ["move.transpose"] = { tile_bytes = 16384 },
}
