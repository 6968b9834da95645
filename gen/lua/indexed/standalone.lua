-- A manifest's entry for an op in templates/library/ brings a pipeline for each form of the op: each set of input
-- types, each choice of the options that have kernels of their own, and each shape that the op tells apart.

local new_kit = require("indexed.kit")
local operands = require("manifest.operands")
local sizes = require("lib.sizes")
local steps = require("lib.steps")
local tensors = require("graph.tensors")
local types = require("types")
local util = require("lib.util")

-- The Python package looks for these words, to build only the form that a call needs.
local STATIC_HELP = "; each choice has its own kernels"

local function bit_of(value)
  return 1 << value + 8
end

local function number_of(row, value)
  if row.words then
    return util.find(row.words, value) - 1
  elseif math.type(value) then
    return value
  end
  return util.bit(value)
end

local function format_value(value)
  return type(value) == "string" and ("%q"):format(value) or tostring(value)
end

-- The values that an entry lists for a field, or all that are `possible`.
local function chosen(entry, key, possible)
  local given = entry.fields[key]
  if given == nil then
    return possible
  elseif type(given) ~= "table" then
    given = { given }
  end
  local list = util.map(given, function(value) return type(value) == "string" and value:lower() or value end)
  if #list == 0 or not util.all(list, function(value) return util.find(possible, value) end) then
    entry:fail(key, "%s takes a list of %s", key, table.concat(util.map(possible, format_value), ", "))
  end
  return list
end

local function static_options(op)
  return util.filter(op.options, function(row) return row.is_static end)
end

-- Each is a table of the static options' values.
local function static_choices(entry, op)
  local choices = { {} }
  for _, row in ipairs(static_options(op)) do
    local wider = {}
    for _, value in ipairs(chosen(entry, row.name, row.words or { false, true })) do
      for _, choice in ipairs(choices) do
        wider[#wider + 1] = util.merged(choice, { [row.name] = value })
      end
    end
    choices = wider
  end
  return choices
end

local VALUES_OF_KIND = { flag = "true or false", pair = "height and width", factors = "one factor or two" }

local function format_option(row)
  local values = VALUES_OF_KIND[row.kind] or "a whole number"
  if row.words then
    values = table.concat(row.words, " or ")
  end
  return ("%s: %s%s."):format(row.name, values, row.usual ~= nil and ", by default " .. tostring(row.usual) or "")
end

-- A bit for each value that a word's or a flag's port takes, or 0 if it takes any.
local function allowed_values(row, fixed)
  if row.is_static then
    return bit_of(number_of(row, fixed[row.name]))
  elseif row.kind == "flag" then
    return bit_of(0) | bit_of(1)
  end
  return 0
end

-- Adds an option's ports. Returns what the body gets for it.
local function add_ports(ports, row, fixed, form)
  local function port(label, fields)
    ports[#ports + 1] = util.merged({ label = label, option = row.name, text = format_option(row),
      help = row.help .. (row.is_static and STATIC_HELP or "") }, fields)
    if fields.type == types.i64 then
      return sizes.signed(label)
    end
    return sizes.named(label)
  end
  local unset = row.is_optional and { type = types.i64, default = -1 } or { default = row.usual }
  if row.kind == "word" or row.kind == "flag" then
    local size = port("." .. row.name, { words = row.words and table.concat(row.words, " "),
      default = number_of(row, row.usual), allowed = allowed_values(row, fixed) })
    if row.is_static then
      return fixed[row.name]
    end
    return size
  elseif row.kind == "axis" then
    port(row.name, { type = types.i64, default = row.usual,
      allowed = bit_of(form.axis) | bit_of(form.other_axis or form.axis) })
    return form.axis
  elseif row.kind == "factors" then
    local factors = util.map({ "y", "x" }, function(axis)
      return { port(".numerator_" .. axis, { type = types.f64, default = 0 }),
        port(".denominator_" .. axis, { type = types.f64, default = 1 }) }
    end)
    return util.merged(factors, { is_given = sizes.min(factors[1][1], 1) })
  end
  local list = row.kind == "pair" and { port("height", unset), port("width", unset) } or { port(row.name, unset) }
  list.is_given = row.is_optional and sizes.min(sizes.max(list[1] + 1, 0), 1) or 1
  if row.kind == "pair" or row.is_optional then
    return list
  end
  return list[1]
end

local function declaration_of(op, input_types, fixed)
  local fields = util.map(util.sorted_keys(fixed), function(key)
    return (", %s = %s"):format(key, format_value(fixed[key]))
  end)
  return ("%s { types = { %q }%s }"):format(op.name, util.names(input_types, ","), table.concat(fields))
end

local function pipeline_of(entry, op, input_types, fixed, form)
  local ports, options = {}, {}
  for _, row in ipairs(op.options) do
    options[row.name] = add_ports(ports, row, fixed, form)
  end
  local declared = entry:nested("types")
  declared.fields = { inputs = util.map(form, function(text, index) return input_types[index].name .. " " .. text end) }
  local params = util.map(op:params_for(input_types[1]), function(param)
    return { label = param.label, type = types.f32, default = steps.default_bits(types.f32, param.usual),
      text = ("f32 %s = %s"):format(param.label, param.usual), help = param.help }
  end)
  return {
    name = op.name, entry = entry, help = op.help, is_built_in = true, fuses = true, sizes = ports, params = params,
    inputs = operands.read(declared, "inputs", { labels = {}, most = #form, has_axes = true }),
    output_names = op.outputs, declaration = declaration_of(op, input_types, fixed),
    make = function(trace, inputs, named, label)
      for _, param in ipairs(params) do
        options[param.label] = tensors.node(named[param.label])
      end
      return (op.standalone or op.body)(new_kit(trace, label), options, table.unpack(inputs))
    end,
  }
end

local function signatures_of(entry, op)
  local list = {}
  for _, text in ipairs(entry:strings("types")) do
    local given = entry:types(text, text)
    local found = {}
    if #given == 1 then
      found = op:usual_signatures(given[1])
    elseif op:takes(given) then
      found = { given }
    end
    if #found == 0 then
      entry:fail(text, '%s does not take "%s"; it takes %s', op.name, text, op.type_names)
    end
    list = util.joined(list, found)
  end
  return list
end

-- Each pipeline has a `key`, which sorts it among the others.
return function(entry, op)
  local fields = util.column(static_options(op), "name")
  if op.has_channels then
    table.insert(fields, "channels")
  end
  entry:allow("types", "strategies", "optional", table.unpack(fields))
  local channels, list = util.set(chosen(entry, "channels", { 1, 3, 4 })), {}
  for _, input_types in ipairs(signatures_of(entry, op)) do
    for _, fixed in ipairs(static_choices(entry, op)) do
      for index, form in ipairs(op.forms(fixed, #input_types)) do
        if not form.channels or channels[form.channels] then
          local pipeline = pipeline_of(entry, op, input_types, fixed, form)
          pipeline.key = ("%s %d %s %03d"):format(op.name, #input_types, pipeline.declaration, index)
          list[#list + 1] = pipeline
        end
      end
    end
  end
  return list
end
