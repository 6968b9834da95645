-- Mesa's driver for Adreno, and clvk on it. Its limits are those of adreno.lua. Never timed.
return {
  match = { kind = "gpu", vendor = "Qualcomm" },
  default = { group = 128, waves = 64, features = { "f16", "mesa" } },
  ["attention.join"] = { unroll = 4 },
  ["product.registers"] = { unroll = 8 },
  ["product.matvec"] = { unroll = 4, max_lanes = 8 },
}
