-- Reads the fields of an op that indexes its inputs. docs/indexed-ops.md describes them. The result, a formula, has:
--
--   inputs    each with a `label`, a `type`, `axes`, a `border`, and maybe the `filter` of its `interpolated` places
--   params    each with a `label` and a `type`
--   sizes     the names of all its sizes. Those that no input has are its `options` too, which may have a `default`
--   over      coordinates, as indexed/extents.lua reads them, and so is `across`
--   lets      as manifest/lets.lua reads them, and so are the `terms` that `combine` joins
--   outputs   each with a `label`, a `type` and an `expr`, and all with its `round` and `overflow`
--
-- A border has a `mode` and a `value`. Each is a number, or the label of a size or a parameter.

local expression = require("lib.expression")
local extents = require("indexed.extents")
local host = require("host")
local lets = require("manifest.lets")
local operands = require("manifest.operands")
local read_reduction = require("indexed.reduction")
local sizes = require("lib.sizes")
local util = require("lib.util")

local MAX_NESTING, MAX_INTERPOLATED = 4, 3
local FILTERS = { "nearest", "linear", "cubic" }

local formula = { BORDERS = require("index.stages").BORDERS, MAX_OPERANDS = 7 }

local function check_type(entry, operand)
  if operand.type.quantised_as or operand.type.class == "complex" then
    entry:fail(operand.text, "an indexed op cannot take or give %s; convert it in a pipeline", operand.type.name)
  end
end

local function read_inputs(entry, scope)
  local inputs = operands.read(entry, "inputs", scope)
  for _, input in ipairs(inputs) do
    check_type(entry, input)
    if not input.axes or #input.axes > extents.MAX_AXES then
      entry:fail(input.text, 'each input of an indexed op needs up to %d axes, as in "%s %s[h, w]"', extents.MAX_AXES,
        input.type.name, input.label)
    end
    input.border = { mode = 0, value = 0 }
  end
  return inputs
end

-- Calls `read(input, value)` for each entry of a field such as `border`.
local function for_inputs(entry, key, inputs, read)
  local given = entry.fields[key] or {}
  for _, label in ipairs(util.sorted_keys(type(given) == "table" and given or { [false] = true })) do
    local input = util.first(inputs, function(each) return each.label == label end)
    if not input then
      entry:fail(key, "%s takes a table whose keys are inputs, as in { %s = ... }", key, inputs[1].label)
    end
    read(input, given[label])
  end
end

local function read_border(entry, input, given)
  local mode = type(given) == "string" and util.find(formula.BORDERS, given:lower())
  if not mode and not (math.type(given) and host.scalar_bits(given, input.type.id)) then
    entry:fail("border", "the border of %s is a number that %s can hold, or one of %s", input.label, input.type.name,
      table.concat(formula.BORDERS, ", "))
  end
  if mode then
    input.border = { mode = mode - 1, value = 0 }
  else
    input.border = { mode = 0, value = given }
  end
end

-- The place of the first axis of that name that is not interpolated yet.
local function free_axis(input, name)
  for place, axis in ipairs(input.axes) do
    if tostring(axis) == name and not input.interpolated[place] then
      return place
    end
  end
  return nil
end

local function read_filter(entry, input, given)
  local filter, list = tostring(given):match("^%s*(%a+)%s*%((.*)%)%s*$")
  local names = filter and expression.split(list, ",") or {}
  input.filter, input.interpolated = filter and filter:lower(), {}
  for _, name in ipairs(names) do
    local place = free_axis(input, name)
    if not place then
      entry:fail(given, "%s has no axis %q to interpolate", input.label, name)
    end
    input.interpolated[place] = true
  end
  if not util.find(FILTERS, input.filter) or #names > MAX_INTERPOLATED then
    entry:fail("interpolate", 'interpolate takes %s, and up to %d axes, as in "linear(h, w)"',
      table.concat(FILTERS, ", "), MAX_INTERPOLATED)
  end
end

local function read_outputs(entry, key, scope)
  if entry.fields.outputs == nil then
    local type = entry:type(entry:string("output"))
    local output = { label = "output", type = type, text = entry.fields.output, expr = "total" }
    if key == "expr" or entry.fields[key] ~= nil then
      output.expr = entry:string(key)
    end
    return { output }
  elseif entry.fields.output ~= nil then
    entry:fail("outputs", "%s has both output and outputs", entry.what)
  end
  local outputs, texts = operands.read(entry, "outputs", { labels = {}, most = scope.most }), entry:strings(key)
  if #texts ~= #outputs then
    entry:fail(key, "%s lists %d expressions, for %d outputs", key, #texts, #outputs)
  end
  return util.map(outputs, function(output, index) return util.merged(output, { expr = texts[index] }) end)
end

-- The inputs' axes, the options, and then any name that stands alone as an extent of the output.
local function add_sizes(entry, read, scope)
  local named = {}
  local function add(label, within)
    if not named[label] then
      operands.claim(entry, label, within, scope)
      read.sizes[#read.sizes + 1], named[label] = label, sizes.named(label)
      return true
    end
  end
  for _, input in ipairs(read.inputs) do
    util.map(input.axes, function(axis) return not math.type(axis) and add(axis, input.text) end)
  end
  for _, option in ipairs(read.options) do
    if not add(option.label, option.text) then
      entry:fail(option.text, 'the size "%s" is an axis of an input already', option.label)
    end
  end
  for _, axis in ipairs(read.over) do
    if axis.extent:find("^%a[%w_]*$") and add(axis.extent, entry.fields.over) then
      table.insert(read.options, { label = axis.extent, text = axis.extent })
    end
  end
  for _, axis in ipairs(util.joined(read.over, read.across)) do
    if not extents.evaluate(axis.extent, named) then
      entry:fail(entry.fields[util.find(read.over, axis) and "over" or "across"],
        "%q is no extent: use numbers, + - * /, min, max and the sizes (%s)", axis.extent,
        table.concat(read.sizes, ", "))
    end
  end
end

local function check_reads(entry, inputs, text, culprit, depth)
  expression.rewrite(text, function(name, arguments)
    local input = util.first(inputs, function(each) return each.label == name end)
    if input and (not arguments or #arguments ~= #input.axes) then
      entry:fail(culprit, "%s is read with %d %s, as in %s(%s)", input.text, #input.axes,
        #input.axes == 1 and "index" or "indices", name, ("i, j, k, l, m, n"):sub(1, math.max(#input.axes * 3 - 2, 0)))
    elseif input and depth > MAX_NESTING then
      entry:fail(culprit, "reads are nested more than %d deep", MAX_NESTING)
    elseif input then
      check_reads(entry, inputs, table.concat(arguments, ", "), culprit, depth + 1)
      return "", true
    end
  end)
end

function formula.read(entry, is_reduction)
  local scope = { labels = {}, most = formula.MAX_OPERANDS, in_code = true, has_axes = true }
  local read = { sizes = {}, across = {}, terms = {}, inputs = read_inputs(entry, scope) }
  read.params = operands.read(entry, "params", util.merged(scope, { most = host.max_operands }))
  read.options = operands.read_sizes(entry, { labels = {}, most = host.max_ports })
  read.over = extents.read(entry, "over", scope)
  read.across = is_reduction and extents.read(entry, "across", scope) or {}
  add_sizes(entry, read, scope)
  for_inputs(entry, "border", read.inputs, function(input, given) read_border(entry, input, given) end)
  for_inputs(entry, "interpolate", read.inputs, function(input, given) read_filter(entry, input, given) end)
  read.lets = lets.read(entry, scope)
  read.outputs = read_outputs(entry, is_reduction and "finish" or "expr", scope)
  for _, output in ipairs(read.outputs) do
    check_type(entry, output)
    output.origin, output.expr = entry:origin(output.expr), entry:expression(output.expr)
  end
  if #read.inputs + #read.outputs > formula.MAX_OPERANDS then
    entry:fail("inputs", "%s has more than %d inputs and outputs", entry.what, formula.MAX_OPERANDS)
  end
  read = util.merged(read, lets.read_rounding(entry, util.types_of(read.outputs)),
    is_reduction and read_reduction(entry, read, scope) or {})
  for _, part in ipairs(util.joined(util.joined(read.lets, read.terms), read.outputs)) do
    check_reads(entry, read.inputs, part.expr, part.expr:match("%S.*"), 1)
  end
  return read
end

return formula
