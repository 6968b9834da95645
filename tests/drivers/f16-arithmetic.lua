-- Each layer that may multiply in f16. The results are in f32, so that they show how they were summed.

local function layer(name, inputs, body)
  pipeline(name) { inputs = inputs, f16_arithmetic = true, warns = false, body = body }
end

layer("product", { "f16 x[m, k]", "f16 w[k, n]" }, function(op, x, w)
  return op.matmul(x, w, { output = "f32" })
end)

layer("dense", { "f16 x[n, h, w, c]", "f16 f[o, 3, 3, c]" }, function(op, x, f)
  return op.conv(x, op.transpose(f, { 0, 3, 1, 2 }), { layout = "nhwc", padding = 1, output = "f32" })
end)

layer("depthwise", { "f16 x[n, h, w, 16]", "f16 f[3, 3, 1, 16]" }, function(op, x, f)
  return op.conv(x, op.transpose(f, { 3, 2, 0, 1 }), { layout = "nhwc", padding = 1, groups = 16, output = "f32" })
end)

layer("four_bits", { "f16 x[m, 96]", "u8 codes[n, 48]", "f16 scales[n, 3]" }, function(op, x, codes, scales)
  return op.matmul_nbits(x, codes, scales, { output = "f32" })
end)

layer("attend", { "f16 q[b, s, 40]", "f16 k[b, t, 40]", "f16 v[b, t, 40]" }, function(op, q, k, v)
  return op.attention(q, k, v, { output = "f32" })
end)
