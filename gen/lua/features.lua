-- What a device may have, beyond OpenCL C 1.2. A strategy lists the features that it needs, and a profile grants them.
-- One with an `architecture` uses that NVIDIA architecture's instructions, so a bake leaves it out for older ones.

return {
  ["local-memory"] = {}, -- Local memory that is faster than the caches.
  f16 = {}, -- Arithmetic that is faster in f16 than in f32.
  mesa = {}, -- Mesa's compiler, which needs help to keep values in registers.
  mma = { architecture = "sm_80" },
  wgmma = { architecture = "sm_90a" },
}
