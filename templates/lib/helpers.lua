-- The names that every template may use. The generator adds `include`, `use`, `header`, `origin` and `limits`,
-- and an engine's helpers.lua may add more.

return function(h, program, elementwise_ops)
  h.types = require("types")
  h.assert, h.ipairs, h.math, h.table = assert, ipairs, math, table
  for _, part in ipairs({ "text", "conversions", "memory", "blocks", "apply", "expressions", "nvidia" }) do
    require("lib.helpers." .. part)(h, program, elementwise_ops)
  end
end
