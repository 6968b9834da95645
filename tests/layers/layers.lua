-- What this folder's tests call. A bundle named by KILN_TEST_LAYERS must have all of it.

local ops = { matmul, conv, conv_transpose, max_pool, avg_pool, layer_norm, rms_norm, group_norm, attention,
  masked_attention }
for _, op in ipairs(ops) do
  op { types = { "f32", "f16", "bf16" } }
end
masked_attention { types = { "f32,f32,f32,bool", "f16,f16,f16,bool", "bf16,bf16,bf16,bool" } }
