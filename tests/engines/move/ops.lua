for _, op in ipairs { reverse, permute, copy } do
  op { types = { "u8", "u32" }, strategies = { "general" } }
end
-- The sizes of element that the strategies' manifest lacks.
reverse { types = { "u16", "u64" }, strategies = { "rows1" } }
permute { types = { "u16", "u64" }, strategies = { "transpose" } }
copy { types = { "u16", "u64" }, strategies = { "general" } }
