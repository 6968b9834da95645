-- An op or two of each engine whose strategies the layers' suite runs.

for _, op in ipairs { matmul, conv, layer_norm, group_norm, attention } do
  op { types = { "f16" } }
end
matmul { types = { "u8,i8->i32" } }
