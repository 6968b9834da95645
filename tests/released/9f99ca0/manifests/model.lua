-- Imported from ONNX. t holds the tensors, n the inputs' free dimensions, and s other sizes.
local w = weights "model.weights.safetensors"
map "model_sin_f32" { inputs = { "f32 a" }, output = "f32", expr = "sin(a)" }
map "model_erf_f32" { inputs = { "f32 a" }, output = "f32", expr = "erf(a)" }
map "model_softplus_f32" { inputs = { "f32 a" }, output = "f32", expr = "(a > 0 ? a : 0) + log1p(exp(-fabs(a)))" }

pipeline "model" {
  inputs = { "f32 x[n, 4]" },
  outputs = { "y" },
  body = function(op, ...)
    local t, s = { ... }, {}
    local n = table.remove(t)
    t[2] = op.matmul(t[1], w["w"], { label = "g" })
    t[3] = op.add(t[2], w["b"])
    t[4] = op.model_sin_f32(t[3])
    t[5] = op.model_erf_f32(t[4])
    t[6] = op.model_softplus_f32(t[5])
    return t[6]
  end,
}
