-- Any GPU. Neighbouring work-items touch neighbouring 16-byte vectors. The groups are small
-- enough for phones, and nothing here assumes a warp size.
return {
  match = { kind = "gpu" },
  default = {
    deal = "interleaved",
    group = 128,
    vector_bytes = 16,
    max_lanes = 16,
    run = 1,
    unroll = 4,
    tile_bytes = 8192,
    waves = 32,
    stream_bytes = 0,
    line_bytes = 64,
    prefetch_bytes = 2048,
  },
  ["map.general"] = { run = 4 },
  ["move.general"] = { run = 4 },
  ["map.flat"] = { run = 2, unroll = 2 },
  ["map.rows"] = { run = 2 },
  ["move.rows"] = { run = 2 },
  ["move.transpose"] = { tile_bytes = 16384 },
}
