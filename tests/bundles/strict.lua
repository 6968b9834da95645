-- Each strategy about once, for a driver that interprets.

for _, op in ipairs { reverse, permute, copy, fill, pad, fill_border } do
  op { types = { "u8", "u32" } }
end
mul { types = { "u8", "f16" } }
reduce { ops = { "sum" }, types = { "f32" } }
reduce { ops = { "argmax" }, types = { "u8" } }
softmax { types = { "f16", "f32" } }
