-- Any CPU. A work-group is one work-item, which takes one long run of vectors, so no kernel needs
-- a barrier and the hardware prefetcher sees plain streams.
return {
  match = { kind = "cpu" },
  default = {
    deal = "runs",
    products = "registers",
    group = 1,
    vector_bytes = 64,
    max_lanes = 16,
    run = 4096,
    unroll = 4,
    tile_bytes = 16384,
    waves = 8,
    stream_bytes = 8 << 20,
    line_bytes = 64,
    prefetch_bytes = 2048,
  },
  ["map.general"] = { run = 16384 },
  ["move.general"] = { run = 16384 },
  ["map.flat"] = { unroll = 1 },
  ["move.transpose"] = { tile_bytes = 65536 },
  ["product.blocks"] = { tile_bytes = 65536 },
  ["product.vector"] = { waves = 2 },
  ["reduce.general"] = { unroll = 1 },
  ["softmax.rows"] = { tile_bytes = 65536 },
  ["softmax.strided"] = { tile_bytes = 65536 },
}
