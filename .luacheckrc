std = "lua54"
max_line_length = 120

-- A manifest's globals are the ops.
local ops = { "map", "reduce" }
for _, file in ipairs({ "elementwise", "structural" }) do
  for name in pairs(dofile("templates/ops/" .. file .. ".lua")) do
    ops[#ops + 1] = name
  end
end
for _, manifests in ipairs({ "cache/default.lua", "bench", "examples", "tests" }) do
  files[manifests] = { read_globals = ops }
end
