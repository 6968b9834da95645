-- Reads `map "name" {...}` and `reduce "name" {...}`.

local builtin = require("builtin")
local default_value = require("default_value")
local family = require("family")
local reduction = require("reduction")
local reductions = require("ops.reductions")
local types = require("types")
local util = require("util")

local MAX_OPERANDS, MAX_NAME, MAX_EXPRESSION, MAX_NESTING = 8, 48, 4096, 64

local keywords = {}
for word in ([[auto bool break case char const constant continue default do double else enum extern false float for
  generic global goto half if inline int kernel local long private read_only read_write register restrict return short
  signed sizeof static struct switch true typedef union unsigned void volatile while write_only]]):gmatch("%S+") do
  keywords[word] = true
end

local function check_name(entry, name, within)
  if not name:find("^[A-Za-z][A-Za-z0-9_]*$") or #name > MAX_NAME then
    entry:fail(within or name, "%q is no name: use a letter, then letters, digits and _, %d at most",
      name:sub(1, 80), MAX_NAME)
  end
end

-- The text goes into a function's body, so it must not be able to end that body or hide its end.
local function checked_expression(entry, text)
  if #text > MAX_EXPRESSION then
    entry:fail(text, "the expression has %d characters; the limit is %d", #text, MAX_EXPRESSION)
  end
  for _, pattern in ipairs({ "[^%s%w_.,()+*/%%<>=!&|^~?:-]", "//", "/%*", "%?%?", "<%%", "%%>", "<:", ":>", "%%:",
    "_Pragma", "%f[%w_]__%w+" }) do
    local found = text:match(pattern)
    if found then
      entry:fail(text, "an expression cannot hold %s", found:byte() > 127 and "non-ASCII text" or ("%q"):format(found))
    end
  end
  local depth = 0
  for bracket in text:gmatch("[()]") do
    depth = depth + (bracket == "(" and 1 or -1)
    if depth < 0 then
      break
    elseif depth > MAX_NESTING then
      entry:fail(text, "the expression is nested more than %d deep", MAX_NESTING)
    end
  end
  if depth ~= 0 or not text:find("%S") then
    entry:fail(text, depth ~= 0 and "the expression's parentheses do not match" or "the expression is empty")
  end
  return (text:gsub("%s+", " "))
end

local function default_of(entry, type, text, within)
  local value, reason = default_value(type, text)
  if not value then
    entry:fail(within, "%s", reason)
  end
  return family.default_bits(type, value)
end

local function read_operands(entry, key, labels)
  local list = entry:strings(key, key == "params")
  if #list > MAX_OPERANDS then
    entry:fail(key, "%s has %d %s; the limit is %d", entry.what, #list, key, MAX_OPERANDS)
  end
  return util.map(list, function(text)
    local type_name, label, rest = text:match("^%s*(%S+)%s+([^%s=]+)%s*(.*)$")
    local default = rest and rest:match("^=%s*(%S.-)%s*$")
    if not label or (rest ~= "" and not (default and key == "params")) then
      entry:fail(text, '%q should be a type and a name, as in "f32 x"', text:sub(1, 80))
    end
    local type = entry:type(type_name, text)
    check_name(entry, label, text)
    if keywords[label] then
      entry:fail(text, '"%s" is a keyword of OpenCL C; choose another name', label)
    elseif labels[label] then
      entry:fail(text, 'the name "%s" is used twice', label)
    elseif key == "params" and (type.class == "complex" or type.compute ~= type and type ~= types.bool) then
      entry:fail(text, "a parameter cannot be %s; use bool, an integer type, f32 or f64", type.name)
    end
    labels[label] = true
    return { type = type, label = label, default = default and default_of(entry, type, default, text),
      text = ("%s %s%s"):format(type.name, label, default and " = " .. default or "") }
  end)
end

-- The type in which the expression's values are handed to a built-in reduction. Only the compiler
-- knows their own type, so common/expression.cl does the rest.
local function element_type(rule, output, operands)
  if rule == "truth" then
    return types.bool
  elseif rule ~= "index" then
    local real = output.compute
    -- Terms may be negative whatever the output is, and a mean divides their total.
    return rule == "arithmetic" and real.class == "integer" and types.integer(8, real.signed or real.size < 8) or real
  end
  local chosen = types.i64
  for _, operand in ipairs(operands) do
    local real = operand.type == types.c64 and types.f32 or operand.type.compute
    chosen = real.class == "float" and chosen ~= types.f64 and real or chosen
  end
  return chosen
end

local function read_combine(entry, output, operands)
  local combine = entry.fields.combine
  if output == types.c64 then
    entry:fail("output", "a reduction cannot give c64")
  elseif type(combine) == "table" then
    local inner = entry:nested("combine")
    inner:allow("identity", "expr")
    local identity = checked_expression(entry, math.type(combine.identity) and tostring(combine.identity)
      or inner:string("identity"))
    local join, real = checked_expression(entry, inner:string("expr")), output.compute
    local element = output == types.bool and output or real
    return { rule = "own", element = element, operand = real, lane = real, total = real, expr = "x", join = join,
      identity = identity, bound = false, scalar_join = true, outputs = { output },
      origin = entry:origin(combine.expr) }, ("{ identity = %q, expr = %q }"):format(identity, join)
  end
  local name = entry:string("combine"):lower()
  if not reductions.ops[name] then
    entry:fail(combine, 'unknown reduction "%s"; the reductions are %s', combine,
      table.concat(util.sorted_keys(reductions.ops), ", "))
  end
  local rule = reductions.combines[reductions.ops[name].combine].rule
  if output == types.bool and rule ~= "truth" then
    entry:fail("output", "%s cannot give bool; any and all do", name)
  end
  local element = element_type(rule, output, operands)
  local of = reduction.of(name, element)
  local fixed = rule == "index" or rule == "truth" or reductions.ops[name].finish and element.class ~= "float"
  if fixed and not util.set(of.outputs)[output] then
    entry:fail("output", "%s gives %s, not %s", name, util.names(of.outputs, " or "), output.name)
  end
  -- Only the expression's own type says whether a value is negative, so a magnitude is taken there.
  of = util.merged(of, { element = element, outputs = { output }, term = reductions.ops[name].integer })
  return of, ("%q"):format(name), builtin.ops[name]
end

local function quoted_list(operands)
  return table.concat(util.map(operands, function(operand)
    return ("%q"):format(operand.text)
  end), ", ")
end

-- Returns the op's record and its one signature.
return function(entry, engine, name)
  check_name(entry, name)
  entry:allow("inputs", "params", "output", "expr", "strategies", "optional", engine == "reduce" and "combine" or nil)
  local labels = {}
  local inputs, params = read_operands(entry, "inputs", labels), read_operands(entry, "params", labels)
  local output, input_types = entry:type(entry:string("output")), family.types_of(inputs)
  local expr = checked_expression(entry, entry:string("expr"))
  local op = { name = name, engine = engine, input_count = #inputs, type_mask = 0 }
  local fields = {
    -- The name's length keeps "a_u8" on f32 apart from "a" on u8 and f32.
    name = ("own%d_%s_%s_to_%s"):format(#name, name, util.names(input_types, "_"), output.name),
    inputs = inputs, params = params, expr = expr, scalar = true,
    origin = entry:origin("inputs"), expr_origin = entry:origin(entry.fields.expr),
  }
  local declaration = ("%s %q { inputs = { %s }, %soutput = %q, expr = %q"):format(engine, name, quoted_list(inputs),
    #params > 0 and "params = { " .. quoted_list(params) .. " }, " or "", output.name, expr)

  if engine == "map" then
    fields.output, fields.strategies = output, family.map_strategies
  else
    local operands = table.move(params, 1, #params, #inputs + 1, { table.unpack(inputs) })
    local of, spelling, model = read_combine(entry, output, operands)
    op.gives_index, op.needs_elements = model and model.gives_index, model and model.needs_elements
    declaration = declaration .. ", combine = " .. spelling
    fields.reduction, fields.strategies = of, family.reduce_strategies
    fields.finish = family.new({ name = fields.name .. "_partials", finishes = true,
      strategies = { "reduce.finish" }, inputs = { { type = of.total } }, reduction = of })
  end
  return op, { inputs = input_types, output = output, family = family.new(fields), declaration = declaration }
end
