-- Applies the type rules of docs/ops.md to a reduction: what it computes in, what it accumulates
-- in, and which outputs it can have.
--
--   operand  the type of x in the op's expr
--   lane     the accumulator of the vector kernels. Planners give a lane at most KILN_LANE_ELEMENTS
--            elements, so that sums of narrow integers fit 32 bits
--   word_lane  replaces both on a GPU, where narrow arithmetic costs more instructions
--   total    the accumulator of scalar code, and of partial results
--   range    the type whose end is the identity, if that of `total` would wrap in the output
--   is_wide  the accumulators are two words, which only scalar code can add

local tables = require("reduce.ops")
local types = require("types")
local util = require("lib.util")

local accumulation = {}

local function widest(type)
  return type.class == "float" and type or types.integer(8, type.signed)
end

-- The low and high words of a sum that may pass 64 bits.
local TWO_WORDS = { name = "two_words", size = 16, storage = "ulong2", class = "two_words" }

local rules = {}

function rules.arithmetic(op, combine, type)
  local whole = type.class == "integer" or type == types.bool
  if type.quantised_as and combine.adds then
    local narrow = type.size * (op.degree or 1) <= 2
    return { operand = narrow and types.i32 or types.i64, total = types.u64, signed = true, is_exact_quantised = true,
      outputs = { type, types.f32 } }
  elseif not whole or op.finish then
    local real = whole and types.f32 or type.compute
    return { operand = real, total = real, outputs = { whole and real or type, real } }
  end
  local narrow = combine.adds and type.size * (op.degree or 1) <= 2
  -- Only a magnitude needs the sign. Everything else is computed unsigned, where overflow is defined.
  local operand = types.integer(narrow and 4 or 8, type.signed and op.integer ~= nil)
  if type == types.bool then
    return { operand = types.integer(operand.size, false), total = types.u64, signed = true,
      outputs = { op.average and types.f32 or types.i64 } }
  end
  return { operand = operand, lane = types.integer(operand.size, narrow and type.signed), total = types.u64,
    signed = type.signed, outputs = { op.average and types.f32 or widest(type), type } }
end

function rules.extreme(_, _, type)
  if type.quantised_as then
    return { operand = types.i32, total = types.i64, is_exact_quantised = true, outputs = { type, types.f32 } }
  end
  return { operand = type.compute, total = widest(type.compute),
    range = type.class == "integer" and type.signed and type,
    outputs = { type, type == types.bool and type or type.compute },
    word_lane = type.compute.size < 4 and types.integer(4, type.compute.signed) or nil }
end

function rules.index(_, _, type)
  -- Lanes as wide as their indices keep the selects simple.
  local operand = (type.quantised_as or type.compute.size < 4) and types.i32 or type.compute
  return { operand = operand, total = widest(operand), is_exact_quantised = type.quantised_as ~= nil,
    outputs = { types.i64, types.i32, types.u32 } }
end

function rules.truth(_, _, type)
  return { operand = type.compute, lane = types.u8, total = types.u32, outputs = { types.bool } }
end

local function distinct(list)
  local items = {}
  for _, item in ipairs(list) do
    if not util.find(items, item) then
      table.insert(items, item)
    end
  end
  return items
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

-- A mean's sum must not wrap, so that of 64-bit integers gets two words.
function accumulation.widened(of, type)
  if not (of.average and type.class == "integer" and type.size == 8) then
    return of
  end
  return util.merged(of, { is_wide = true, operand = type, lane = TWO_WORDS, total = TWO_WORDS,
    join = "(ulong2)(a.x + b.x, a.y + b.y + (a.x + b.x < a.x))" })
end

accumulation.accepts = types.of("bool integer float quantised")

local function finish_key(of)
  if of.is_wide then
    return "wide_" .. of.operand.name
  elseif of.rule == "extreme" and of.outputs[1] == types.bool then
    return "bool"
  elseif of.total == types.u64 and of.signed and not of.is_exact_quantised then
    return "i64"
  elseif of.total == types.u64 and of.rule == "arithmetic" and not of.signed then
    return "u64"
  elseif of.is_exact_quantised and of.rule ~= "index" then
    return "codes"
  end
  return of.total.name
end

-- The second pass that all types with the same partial results share. It writes every output that
-- any of them can have, so its source does not depend on the manifest.
function accumulation.shared_finish(name, of)
  local outputs = of.is_wide and of.outputs or {}
  for _, type in ipairs(accumulation.accepts) do
    local other = accumulation.of(name, type)
    if finish_key(other) == finish_key(of) then
      table.move(other.outputs, 1, #other.outputs, #outputs + 1, outputs)
    end
  end
  local shared = util.merged(of, { outputs = distinct(outputs), operand = of.total, lane = of.total, range = false })
  return finish_key(of), shared
end

return accumulation
