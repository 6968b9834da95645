-- Every engine with every strategy. It is only ever built as source.

mul { types = { "u8", "f32" } }
reduce { ops = { "sum", "argmax" }, types = { "u8", "f32" } }
softmax { types = { "f32" } }
for _, op in ipairs { reverse, permute, copy, fill, pad, fill_border } do
  op { types = { "u8", "f32" } }
end
