for _, op in ipairs { reverse, permute, copy } do
  op { types = { "u8", "u32" } }
end
