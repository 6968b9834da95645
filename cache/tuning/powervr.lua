-- Imagination's driver for PowerVR. From published limits, and never timed. Small ones have 4 KiB of local memory,
-- and run 32 work-items together.
return {
  match = { kind = "gpu", vendor = "Imagination Technologies" },
  default = { group = 32, features = {} },
  ["index.tasks"] = { tile_bytes = 4096 },
  ["move.transpose"] = { tile_bytes = 4096 },
  ["reduce.short"] = { tile_bytes = 2048 },
}
