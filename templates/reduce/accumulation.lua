-- Applies the type rules of docs/ops.md to a reduction: what it computes in, what it accumulates
-- in, and which outputs it can have.
--
--   operand  the type of x in the op's expr
--   lane     the accumulator of the vector kernels. Planners give a lane at most KILN_LANE_ELEMENTS
--            elements, so that sums of narrow integers fit 32 bits
--   word_lane  replaces both on a GPU, where narrow arithmetic costs more instructions
--   total    the accumulator of scalar code, and of partial results

local tables = require("reduce.ops")
local types = require("types")
local util = require("lib.util")

local accumulation = {}

local function widest(type)
  return type.class == "float" and type or types.integer(8, type.signed)
end

local rules = {}

function rules.arithmetic(op, combine, type)
  local whole = type.class == "integer"
  if type.code and combine.adds then
    local narrow = type.size * (op.degree or 1) <= 2
    return { operand = narrow and types.i32 or types.i64, total = types.u64, signed = true, exact_codes = true,
      outputs = { type, types.f32 } }
  elseif not whole or op.finish then
    local real = whole and types.f32 or type.compute
    return { operand = real, total = real, outputs = { whole and real or type, real } }
  end
  local narrow = combine.adds and type.size * (op.degree or 1) <= 2
  -- Only a magnitude needs the sign. Everything else is computed unsigned, where overflow is defined.
  local operand = types.integer(narrow and 4 or 8, type.signed and op.integer ~= nil)
  return { operand = operand, lane = types.integer(operand.size, narrow and type.signed), total = types.u64,
    signed = type.signed, outputs = { op.average and types.f32 or widest(type), type } }
end

function rules.extreme(_, _, type)
  if type.code then
    return { operand = types.i32, total = types.i64, exact_codes = true, outputs = { type, types.f32 } }
  end
  return { operand = type.compute, total = widest(type.compute), outputs = { type, type.compute },
    word_lane = type.compute.size < 4 and types.integer(4, type.compute.signed) or nil }
end

function rules.index(_, _, type)
  -- Lanes as wide as their indices keep the selects simple.
  local operand = (type.code or type.compute.size < 4) and types.i32 or type.compute
  return { operand = operand, total = widest(operand), exact_codes = type.code ~= nil,
    outputs = { types.i64, types.i32, types.u32 } }
end

function rules.truth(_, _, type)
  return { operand = type.compute, lane = types.u8, total = types.u32, outputs = { types.bool } }
end

local function distinct(list)
  local seen = {}
  return util.map(list, function(item)
    local first = not seen[item]
    seen[item] = true
    return first and item or nil
  end)
end

-- The built-in reduction `name` over elements of `type`.
function accumulation.of(name, type)
  local op = tables.ops[name]
  local combine = tables.combines[op.combine]
  local result = util.merged(rules[combine.rule](op, combine, type), {
    rule = combine.rule,
    adds = combine.adds,
    join = combine.expr,
    integer_join = combine.integer,
    identity = combine.identity,
    bound = combine.identity:match("^m.*") or false,
    degree = op.degree or 1,
    average = op.average,
    finish = op.finish,
  })
  result.lane = result.lane or result.operand
  result.expr = result.operand.class == "integer" and op.integer or op.expr
  result.outputs = distinct(result.outputs)
  return result
end

function accumulation.accepts(name)
  local truth = tables.combines[tables.ops[name].combine].rule == "truth"
  return types.of(truth and "bool integer float quantised" or "integer float quantised")
end

local function finish_key(of)
  local unsigned_sum = of.rule == "arithmetic" and of.total == types.u64 and not of.signed
  local class = of.exact_codes and of.rule ~= "index" and "codes" or of.total.name
  return (of.total == types.u64 and of.signed and not of.exact_codes) and "i64" or unsigned_sum and "u64" or class
end

-- The second stage that all types with the same partial results share. It writes every output that
-- any of them can have, so its source does not depend on the manifest.
function accumulation.shared_finish(name, of)
  local outputs = {}
  for _, type in ipairs(accumulation.accepts(name)) do
    local other = accumulation.of(name, type)
    if finish_key(other) == finish_key(of) then
      table.move(other.outputs, 1, #other.outputs, #outputs + 1, outputs)
    end
  end
  local shared = util.merged(of, { outputs = distinct(outputs), operand = of.total, lane = of.total })
  return finish_key(of), shared
end

return accumulation
