-- Reads a manifest's `pipeline "name" { ... }`.

local host = require("host")
local operands = require("manifest.operands")
local util = require("lib.util")

local MAX_HELP = 4096
local MAX_PARAMS = 128 -- KILN_MAX_PIPELINE_PARAMS

-- The body finds sizes and parameters in one table.
local function check_axes(entry, inputs, params)
  local taken = util.set(util.column(params, "label"))
  for _, input in ipairs(inputs) do
    for _, axis in ipairs(input.axes or {}) do
      if taken[axis] then
        entry:fail(input.text, '"%s" names both a size and a parameter', axis)
      end
    end
  end
end

local function is_text(value)
  return type(value) == "string" and utf8.len(value) ~= nil and not value:find("\0", 1, true)
end

local function read_texts(entry, key)
  local texts = entry.fields[key] or {}
  if not util.is_plain_table(texts) then
    entry:fail(key, '%s should be a table, as in { name = "text" }', key)
  end
  for name, text in next, texts do
    if not is_text(name) or not is_text(text) then
      entry:fail(key, "the keys and values of %s must be UTF-8 text with no NUL", key)
    end
  end
  return util.merged(texts)
end

local function check_draws(entry, draws, params)
  for name, kind in pairs(draws) do
    local param = util.first(params, function(each) return each.label == name end)
    if not param or param.type.name ~= "u64" or param.default or kind ~= "random" and kind ~= "counted" then
      entry:fail("draws", 'draws gives "random" or "counted" for u64 parameters with no default')
    end
  end
end

return function(entry, name)
  operands.check_name(entry, name)
  entry:allow("inputs", "outputs", "params", "sizes", "body", "help", "fuse", "warns", "strategies", "optional",
    "metadata", "input_aliases", "output_aliases", "state", "defaults", "causal", "draws", "f16_arithmetic")
  local scope = { labels = {}, most = host.max_ports, has_axes = true }
  local scalars = util.merged(scope, { most = MAX_PARAMS })
  local pipeline = {
    name = name,
    entry = entry,
    inputs = operands.read(entry, "inputs", scope),
    params = operands.read(entry, "params", scalars),
    sizes = operands.read_sizes(entry, scalars),
    body = entry.fields.body,
    help = "",
    fuses = entry.fields.fuse == nil or entry:flag("fuse"),
    warns = entry.fields.warns == nil or entry:flag("warns"),
    is_causal = entry:flag("causal"),
    allows_f16 = entry:flag("f16_arithmetic"),
    metadata = read_texts(entry, "metadata"),
    draws = read_texts(entry, "draws"),
    input_aliases = read_texts(entry, "input_aliases"),
    output_aliases = read_texts(entry, "output_aliases"),
  }
  if entry.fields.outputs ~= nil then
    pipeline.output_names = operands.list(entry, "outputs", scope)
  end
  if entry.fields.help ~= nil then
    pipeline.help = entry:string("help")
  end
  check_axes(entry, pipeline.inputs, pipeline.params)
  check_draws(entry, pipeline.draws, pipeline.params)
  operands.check_aliases(entry, "input_aliases", pipeline.input_aliases, util.column(pipeline.inputs, "label"))
  if type(pipeline.body) ~= "function" then
    entry:fail("body", "%s needs body = function(op, ...) ... end", entry.what)
  elseif #pipeline.help > MAX_HELP or not is_text(pipeline.help) then
    entry:fail("help", "help must be UTF-8 text of %d bytes at most", MAX_HELP)
  end
  return pipeline
end
