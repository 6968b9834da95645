-- Mesa's driver for Adreno, and clvk on it. Its limits are those of adreno.lua. Never timed.
return {
  match = { kind = "gpu", vendor = "Qualcomm" },
  default = { group = 128, waves = 64, features = {} },
  ["product.registers"] = { unroll = 8 },
}
