-- The bundle of the matrix set.

for _, op in ipairs { matmul, conv, conv_transpose, max_pool, layer_norm, rms_norm } do
  op { types = { "f16", "f32" } }
end
attention { types = { "f16" } }
