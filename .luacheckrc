std = "lua54"
max_line_length = 120

-- A manifest's globals are the ops, and the generator refuses any other name.
for _, manifests in ipairs({ "cache/default.lua", "cache/image.lua", "cache/nn.lua", "python", "bench", "examples",
  "tests" }) do
  files[manifests] = { ignore = { "113" } }
end

-- What a release's importer wrote stays as it is.
files["tests/released/9f99ca0/manifests"] = { ignore = { "113", "211" } }

files["cache/tuning/*.lua"] = { read_globals = { "built_in" } }
