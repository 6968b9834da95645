-- The element types. `id` is the kiln_type, `storage` the OpenCL type in memory, and `compute`
-- names the type that expressions see. `decode` and `encode` convert a vector of `n` lanes between
-- the two; `$n` stands for the lane count, and is empty for a scalar. A quantised type's
-- values are stored as the integer type `quantised_as`.

local rows = {
  { name = "bool", id = 1, size = 1, storage = "uchar", class = "bool", compute = "u8",
    decode = "min(raw, (uchar$n)1)" },
  { name = "u8", id = 2, size = 1, storage = "uchar", class = "integer", min = "0", max = "255" },
  { name = "i8", id = 3, size = 1, storage = "char", class = "integer", min = "-128", max = "127" },
  { name = "u16", id = 4, size = 2, storage = "ushort", class = "integer", min = "0", max = "65535" },
  { name = "i16", id = 5, size = 2, storage = "short", class = "integer", min = "-32768", max = "32767" },
  { name = "u32", id = 6, size = 4, storage = "uint", class = "integer", min = "0", max = "UINT_MAX" },
  { name = "i32", id = 7, size = 4, storage = "int", class = "integer", min = "INT_MIN", max = "INT_MAX" },
  { name = "u64", id = 8, size = 8, storage = "ulong", class = "integer", min = "0", max = "ULONG_MAX" },
  { name = "i64", id = 9, size = 8, storage = "long", class = "integer", min = "LONG_MIN", max = "LONG_MAX" },
  { name = "f16", id = 10, size = 2, storage = "ushort", class = "float", compute = "f32",
    decode = "vload_half$n(0, (const half *)&raw)", encode = "lib/encode_f16.cl", rounds_f64 = true },
  { name = "bf16", id = 11, size = 2, storage = "ushort", class = "float", compute = "f32",
    decode = "as_float$n(convert_uint$n(raw) << 16)", encode = "lib/encode_bf16.cl" },
  { name = "f32", id = 12, size = 4, storage = "float", class = "float", min = "-INFINITY", max = "INFINITY" },
  { name = "f64", id = 13, size = 8, storage = "double", class = "float", min = "-INFINITY", max = "INFINITY" },
  -- A pair of floats travels as one 64-bit lane.
  { name = "c64", id = 14, size = 8, storage = "ulong", class = "complex" },
  { name = "qu8", id = 15, size = 1, storage = "uchar", class = "quantised", compute = "f32", quantised_as = "u8" },
  { name = "qi8", id = 16, size = 1, storage = "char", class = "quantised", compute = "f32", quantised_as = "i8" },
  { name = "qi16", id = 17, size = 2, storage = "short", class = "quantised", compute = "f32", quantised_as = "i16" },
}

local types = { all = rows }
for _, row in ipairs(rows) do
  types[row.name] = row
end
for _, row in ipairs(rows) do
  row.compute = types[row.compute or row.name]
  row.quantised_as = types[row.quantised_as]
  row.signed = row.min ~= "0"
end

-- The type that a user's text names, or nil.
function types.named(text)
  local found = types[text:lower():match("^%s*(.-)%s*$")]
  if type(found) == "table" and found.id then
    return found
  end
  return nil
end

function types.integer(size, signed)
  if signed then
    return types["i" .. size * 8]
  end
  return types["u" .. size * 8]
end

-- The types of some classes, in the table's order.
function types.of(classes)
  local list = {}
  for _, row in ipairs(rows) do
    if classes:find(row.class, 1, true) then
      list[#list + 1] = row
    end
  end
  return list
end

return types
