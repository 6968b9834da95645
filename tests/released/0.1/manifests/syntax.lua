-- The spellings that the other manifests lack.
reverse { types = "U8", max_axes = 2, strategies = { "move.rows", "PIXELS3" } }
copy { types = { "u16" }, strategies = { "dynamic", "rows2", "planar4", "transpose" } }
fill_border { types = { "f32" }, strategies = { "rows" } }
mul { types = { " u8 , i16 -> i16 " }, strategies = {} }
reduce { ops = "SUM", types = { "f64->f64" }, strategies = "short", optional = true }

for _, type in ipairs { "u8", "f64" } do
  map "neg" {
    inputs = type .. " x",
    params = { "f32 ratio = 1/255", "u8 mask = 0xff", "bool on = true", "f64 edge = -inf", "i64 needed" },
    output = type,
    expr = [[on ? x * ratio
      : edge + mask + needed]],
    optional = true,
  }
end
reduce "product" { inputs = { "i32 x" }, output = "i64", expr = "x", combine = { identity = 1, expr = "a * b" } }
