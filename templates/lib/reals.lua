-- Floats that a plan computes from sizes, rounding as a device would. A real has a `type`, which is f32 or f64, and
-- its `bits`: a size that holds those of an f64. It remembers the `operation` and the `operands` that made it.

local polynomials = require("lib.polynomials")
local sizes = require("lib.sizes")
local types = require("types")

local reals = {}

local Real = {}
local known = {}

for event in ("add sub mul div idiv mod pow unm lt le"):gmatch("%a+") do
  Real["__" .. event] = function()
    error("a real size takes no operator; use op.f32_size or op.f64_size", 2)
  end
end

function reals.is_real(value)
  return getmetatable(value) == Real
end

local function row(kind, ...)
  return polynomials.operation(kind, { ... }, -math.huge, math.huge)
end

local function bits_of(value)
  if reals.is_real(value) then
    return value.bits
  elseif sizes.is_symbolic(value) then
    return row("to_real", value)
  end
  return (string.unpack("<i8", string.pack("<d", value)))
end

local function negated(x)
  return row("real_multiply", x, bits_of(-1))
end

local function minimum(a, b)
  return negated(row("real_max", negated(a), negated(b)))
end

-- From here up every double is whole, so adding this leaves no bits for a fraction.
local WHOLE = 2 ^ 52

-- max(x, 0), rounded half to even.
local function rounded_above_zero(x)
  x = row("real_max", x, bits_of(0))
  local shifted = row("real_add", minimum(x, bits_of(WHOLE)), bits_of(WHOLE))
  return row("real_max", row("real_add", shifted, bits_of(-WHOLE)), row("floor", x))
end

local UNARY = {
  cast = function(x) return x end,
  neg = negated,
  abs = function(x) return row("real_max", x, negated(x)) end,
  sqrt = function(x) return row("sqrt", x) end,
  floor = function(x) return row("floor", x) end,
  ceil = function(x) return negated(row("floor", negated(x))) end,
  round = function(x) return row("real_add", rounded_above_zero(x), negated(rounded_above_zero(negated(x)))) end,
}

local BINARY = {
  add = function(a, b) return row("real_add", a, b) end,
  sub = function(a, b) return row("real_add", a, negated(b)) end,
  mul = function(a, b) return row("real_multiply", a, b) end,
  div = function(a, b) return row("real_divide", a, b) end,
  minimum = minimum,
  maximum = function(a, b) return row("real_max", a, b) end,
}

reals.OPERATIONS = "cast, neg, abs, sqrt, floor, ceil, round, add, sub, mul, div, minimum or maximum"

local function is_operand(value)
  return math.type(value) or sizes.is_symbolic(value) or reals.is_real(value)
end

local function rounded(bits, type)
  if type == types.f32 then
    return row("to_f32", bits)
  end
  return bits
end

-- Each operand is a number, a size or a real, and is first cast to the type. Nil if there is no such operation.
function reals.compute(type, operation, operands)
  local compute = ({ UNARY, BINARY })[#operands]
  compute = compute and compute[operation]
  local bits = {}
  for index = 1, #operands do
    local operand = operands[index]
    if not is_operand(operand) then
      return nil
    elseif reals.is_real(operand) and operand.type == type then
      bits[index] = operand.bits
    else
      bits[index] = rounded(bits_of(operand), type)
    end
  end
  if not compute then
    return nil
  end
  local result = rounded(compute(table.unpack(bits)), type)
  local key = type.name .. " " .. polynomials.key(result)
  known[key] = known[key]
    or setmetatable({ type = type, operation = operation, operands = operands, bits = result }, Real)
  return known[key]
end

-- The size that is left without the fraction.
function reals.truncate(real)
  local size = row("truncate", real.bits)
  local atom = polynomials.lone_atom(size)
  atom.real = atom.real or real
  return size
end

return reals
