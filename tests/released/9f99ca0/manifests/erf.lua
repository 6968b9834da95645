-- Imported from ONNX. t holds the tensors, n the inputs' free dimensions, and s other sizes.
local w = weights "erf.weights.safetensors"
map "erf_cos_f32" { inputs = { "f32 a" }, output = "f32", expr = "cos(a)" }

pipeline "erf" {
  inputs = { "f32 x[n, 4]" },
  outputs = { "y" },
  body = function(op, ...)
    local t, s = { ... }, {}
    local n = table.remove(t)
    t[2] = op.matmul(t[1], w["w"], { label = "g" })
    t[3] = op.add(t[2], w["b"])
    t[4] = op.erf_cos_f32(t[3])
    return t[4]
  end,
}
