-- Values that no real profile has. Small tensors then take the paths of large ones: streaming
-- stores, many runs, and rows that outgrow their tile.
return {
  match = { kind = "cpu" },
  default = { vector_bytes = 32, run = 37, unroll = 3, tile_bytes = 1024, waves = 50, stream_bytes = 1 },
}
