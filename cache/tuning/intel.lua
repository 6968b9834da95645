-- Intel's driver for its GPUs. From published limits, and never timed. All allow 256 work-items and have 64 KiB of
-- local memory. A compute unit is one small execution unit, so few work-groups fill it.
return {
  match = { kind = "gpu", vendor = "Intel(R) Corporation" },
  default = { group = 256, waves = 4 },
  ["move.transpose"] = { tile_bytes = 32768 },
}
