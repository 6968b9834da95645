-- Users' reductions: `reduce "name" { ..., combine = ... }`. The expression is a step in front of the reduction.

local accumulation = require("reduce.accumulation")
local in_pipelines = require("reduce.pipelines")
local rows = require("reduce.ops")
local passes = require("reduce.family")
local steps = require("lib.steps")
local types = require("types")
local util = require("lib.util")

local own = { rules = "reduce", fields = { "combine" } }

-- The type in which the expression's values are handed to a built-in reduction.
local function element_type(rule, declared)
  if rule == "truth" then
    return types.bool
  elseif rule ~= "index" then
    local real = declared.output.compute
    -- Terms may be negative whatever the output is, and a mean divides their total.
    if rule == "arithmetic" and real.class == "integer" then
      return types.integer(8, real.signed or real.size < 8)
    end
    return real
  end
  local chosen = types.i64
  for _, operand in ipairs(util.joined(declared.inputs, declared.params)) do
    local real = operand.type == types.c64 and types.f32 or operand.type.compute
    if real.class == "float" and chosen ~= types.f64 then
      chosen = real
    end
  end
  return chosen
end

-- Fails to compile for a float. gen/cli/mistake.c knows the name, and explains.
local function require_integer(value)
  return ("typedef char expression_is_integer[sizeof(%s + 0L) == 4 || sizeof(%s + 0.0f) == 8 ? -1 : 1]"):format(value,
    value)
end

-- How the expression's values become integer elements, where `cast`'s way would give a wrong result.
local function integer_conversion(reduction, takes_magnitude)
  if reduction.rule == "index" then
    return { convert = function(use, value)
      return use("RANK", "reduce/rank.cl", { nan = reduction.bound == "min" and "LONG_MAX" or "LONG_MIN" }) .. value
    end }
  elseif reduction.rule == "extreme" then
    return {}
  end
  return { check = require_integer, convert = function(_, value)
    return (takes_magnitude and "abs" or "") .. value
  end }
end

-- A Lua number as OpenCL C that has the same value in `type`.
local function literal(entry, number, type)
  local whole = math.tointeger(number)
  if number == math.huge or number == -math.huge then
    return number > 0 and type.max or type.min
  elseif number ~= number then
    if type.class ~= "float" then
      entry:fail("identity", "%s has no NaN to be the identity", type.name)
    end
    return "NAN"
  elseif whole == math.mininteger then
    return "LONG_MIN"
  elseif whole and math.abs(whole) > 1 << 24 then
    return tostring(whole)
  elseif type.class == "integer" and number >= 2 ^ 63 and number < 2 ^ 64 then
    return ("%.0fUL"):format(number)
  end
  return tonumber(tostring(number)) == number and tostring(number) or ("%.17g"):format(number)
end

local function read_table(entry, output)
  local combine, real = entry:nested("combine"), output.compute
  local given = combine.fields.identity
  combine:allow("identity", "expr")
  local identity = combine:expression(math.type(given) and literal(entry, given, real) or combine:string("identity"))
  local join = combine:expression(combine:string("expr"))
  return { rule = "own", element = output == types.bool and output or real, operand = real, lane = real, total = real,
    expr = "x", join = join, identity = identity, bound = false, scalar_join = true, outputs = { output },
    origin = entry:origin(combine.fields.expr) }, ("{ identity = %q, expr = %q }"):format(identity, join)
end

local function read_name(entry, declared)
  local name, output = entry:string("combine"):lower(), declared.output
  local row = rows.ops[name]
  if not row then
    entry:fail(entry.fields.combine, 'unknown reduction "%s"; the reductions are %s', entry.fields.combine,
      table.concat(util.sorted_keys(rows.ops), ", "))
  end
  local rule = rows.combines[row.combine].rule
  if output == types.bool and rule ~= "truth" then
    entry:fail("output", "%s cannot give bool; any and all do", name)
  end
  local element = element_type(rule, declared)
  local reduction = accumulation.of(name, element)
  for _, input in ipairs(declared.inputs) do
    local is_long = input.type.class == "integer" and input.type.size == 8
    reduction = is_long and accumulation.widened(reduction, element) or reduction
  end
  local fixed = rule == "index" or rule == "truth" or row.finish and element.class ~= "float"
  if fixed and not util.set(reduction.outputs)[output] then
    entry:fail("output", "%s gives %s, not %s", name, util.names(reduction.outputs, " or "), output.name)
  end
  return util.merged(reduction, { element = element, outputs = { output }, magnitude = row.magnitude }),
    ("%q"):format(name)
end

function own.declare(entry, declared)
  if declared.output == types.c64 then
    entry:fail("output", "a reduction cannot give c64")
  end
  local reduction, combine_text
  if type(entry.fields.combine) == "table" then
    reduction, combine_text = read_table(entry, declared.output)
  else
    reduction, combine_text = read_name(entry, declared)
  end
  local element = reduction.element
  local partials = declared.family_name .. (reduction.is_wide and "_wide_partials" or "_partials")
  local expression = steps.scalar(util.merged(declared, { output = element },
    element.class == "integer" and integer_conversion(reduction, reduction.magnitude) or {}))
  return {
    op = util.merged(in_pipelines, { gives_index = reduction.rule == "index",
      needs_elements = reduction.rule == "index" or reduction.rule == "extreme" }),
    text = ", combine = " .. combine_text,
    family = passes.first({ name = declared.family_name, reduction = reduction, element = element,
      expression = expression, finish = passes.finish(partials, reduction) }),
  }
end

return own
