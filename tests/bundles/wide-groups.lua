-- Larger groups than the device under test allows, so that a bake has to lower them.
return { match = { kind = "gpu" }, default = { group = 512 } }
