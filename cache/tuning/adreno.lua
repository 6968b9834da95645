-- Qualcomm's driver for Adreno. From published limits, and never timed. Waves have 64 or 128 work-items, and the
-- driver reports few compute units, each of them wide.
return {
  match = { kind = "gpu", vendor = "QUALCOMM" },
  default = { group = 128, waves = 64, features = { "f16" } },
  ["attention.join"] = { unroll = 4 },
  ["product.registers"] = { unroll = 8 },
  ["product.matvec"] = { unroll = 4, max_lanes = 8 },
}
