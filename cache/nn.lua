-- The nn bundle: products, convolutions, norms and attention. A model's own manifest builds only the kernels that its
-- layers can use, and so builds far sooner.

for _, op in ipairs { matmul, conv, conv_transpose, max_pool, avg_pool, layer_norm, rms_norm, group_norm, attention } do
  op { types = { "f16", "f32" } }
end
masked_attention { types = { "f16", "f32", "f16,f16,f16,bool", "f32,f32,f32,bool" } }
