-- For the tests of the API. The op tests cannot draw calls of a pipeline, so their bundle has none.

include "own.lua"

pipeline "extremes" {
  inputs = { "f32 x[n, 3]" },
  outputs = { "largest", "least_at" },
  params = { "f32 gain = 1" },
  strategies = { "general" },
  body = function(op, x, named)
    local shifted = x + { 10, 20, 30 }
    return op.max(shifted * named.gain, { 1 }), op.argmin(shifted, { 1 })
  end,
}
