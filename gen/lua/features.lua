-- What a device may have, beyond OpenCL C 1.2. A strategy lists the features that it needs, and a profile grants them.
-- One with an `architecture` uses that NVIDIA architecture's instructions, so a bake leaves it out for older ones.

return {
  ["local-memory"] = {}, -- Local memory that is faster than the caches.
  mma = { architecture = "sm_80" },
  wgmma = { architecture = "sm_90a" },
}
