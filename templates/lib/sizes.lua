-- The one size algebra, of manifests and of the ONNX importer. A size is a Lua integer, or an expression of sizes that
-- only a plan knows. Expressions are simplified, so sizes that are equal for any inputs mostly compare equal.

local polynomials = require("lib.polynomials")

local Size, bounds, key_of, operation = polynomials.Size, polynomials.bounds, polynomials.key, polynomials.operation

-- A longer product is not multiplied out, since a plan computes each term.
local MAX_TERMS, MAX_DEGREE = 16, 8
local MAX_DIVISOR = 1 << 31

local sizes = { bounds = bounds }

function sizes.is_symbolic(value)
  return getmetatable(value) == Size
end

-- The size that a user's value stands for, or nil. In Lua, 2^8 and 512 / 2 are floats.
function sizes.from(value)
  if sizes.is_symbolic(value) then
    return value
  elseif math.type(value) then
    return math.tointeger(value)
  end
  return nil
end

-- An extent, or an option from 0 up.
function sizes.named(name)
  return polynomials.atom(name, { kind = "named", name = name, low = 0.0, high = math.huge })
end

-- An option that may be negative.
function sizes.signed(name)
  return polynomials.atom("-" .. name, { kind = "named", name = name, low = -math.huge, high = math.huge })
end

local function commuting(kind, a, b, low, high)
  if key_of(b) < key_of(a) then
    a, b = b, a
  end
  return operation(kind, { a, b }, low, high)
end

local function add(a, b, factor)
  return polynomials.add(a, b, factor) or error("a size overflows", 3)
end

local function is_short_product(a, b)
  if math.type(a) or math.type(b) then
    return true
  end
  return #a.terms * #b.terms <= MAX_TERMS and #a.terms[1].product.atoms + #b.terms[1].product.atoms <= MAX_DEGREE
end

local function multiply(a, b)
  local product = is_short_product(a, b) and polynomials.multiply(a, b)
  if product then
    return product
  end
  local low, high = bounds(a)
  return commuting("multiply", a, b, polynomials.product_bounds(low, high, bounds(b)))
end

local function divide_by_size(a, b)
  local exact = polynomials.exact_quotient(a, b)
  if exact then
    return exact
  elseif bounds(a) >= 0 and bounds(b) >= 0 then
    return operation("divide", { a, b }, 0.0, select(2, bounds(a)))
  end
  return operation("divide", { a, b }, -math.huge, math.huge)
end

local function floor_bound(bound, divisor)
  if math.abs(bound) == math.huge then
    return bound
  end
  return bound // divisor
end

-- Whole multiples of the divisor come out, so (h - 1) // 2 + 1 is (h + 1) // 2.
local function divide_by_number(a, divisor)
  local wholes, rests = {}, {}
  for product, coefficient in pairs(polynomials.coefficients(a)) do
    if #product.atoms == 0 then
      wholes[product], rests[product] = coefficient // divisor, coefficient % divisor
    elseif coefficient % divisor == 0 then
      wholes[product] = coefficient // divisor
    else
      rests[product] = coefficient
    end
  end
  local whole, rest = polynomials.new(wholes), polynomials.new(rests)
  if math.type(rest) then
    return whole
  end
  -- (x // c + k) // d is (x + c * k) // (c * d), so a chain of strides gives one division.
  local atom = polynomials.lone_atom(rest)
  local inner = atom and atom.kind == "divide" and atom.operands[2]
  if inner and math.type(inner) and inner < MAX_DIVISOR and divisor < MAX_DIVISOR then
    return whole + divide_by_number(atom.operands[1] + inner * rest.constant, inner * divisor)
  end
  return whole + operation("divide", { rest, divisor }, floor_bound(rest.low, divisor), floor_bound(rest.high, divisor))
end

-- Rounds down.
local function divide(a, b)
  if b == 0 then
    error("a size is divided by zero", 3)
  elseif not math.type(b) then
    return divide_by_size(a, b)
  elseif b < 0 then
    return divide_by_number(-a, -b)
  end
  return divide_by_number(a, b)
end

-- Whether a size is computed from an atom that passes the test.
function sizes.has_atom(size, test)
  local pending, is_seen = { size }, {}
  for _, each in ipairs(pending) do
    for _, term in ipairs(select(2, polynomials.parts(each))) do
      for _, atom in ipairs(term.product.atoms) do
        if test(atom) then
          return true
        elseif not is_seen[atom] then
          is_seen[atom] = true
          table.move(atom.operands or {}, 1, #(atom.operands or {}), #pending + 1, pending)
        end
      end
    end
  end
  return false
end

-- Whether a size is computed from one of a set of named ones.
function sizes.mentions(size, named)
  return sizes.has_atom(size, function(atom) return atom.name and named[polynomials.of_atom(atom)] end)
end

-- Whether a <= b for any inputs. False may mean that it is not known.
function sizes.is_at_most(a, b)
  if math.type(a) and math.type(b) then
    return a <= b
  elseif select(2, bounds(a)) <= bounds(b) then
    return true
  end
  local difference = polynomials.add(b, a, -1)
  return difference ~= nil and bounds(difference) >= 0
end

local function extreme(kind, a, b)
  local pick = math[kind]
  for _, pair in ipairs({ { min = a, max = b }, { min = b, max = a } }) do
    if sizes.is_at_most(pair.min, pair.max) then
      return pair[kind]
    end
  end
  local low, high = bounds(a)
  local other_low, other_high = bounds(b)
  return commuting(kind, a, b, pick(low, other_low), pick(high, other_high))
end

function sizes.min(a, b)
  return extreme("min", a, b)
end

function sizes.max(a, b)
  return extreme("max", a, b)
end

-- 1 if a < b, and otherwise 0.
function sizes.less(a, b)
  if sizes.is_at_most(b, a) then
    return 0
  elseif select(2, bounds(a)) < bounds(b) then
    return 1
  end
  return sizes.min(sizes.max(b - a, 0), 1)
end

-- `a` if the flag is 1, and `b` if it is 0.
function sizes.choose(flag, a, b)
  return flag * a + (1 - flag) * b
end

-- 0 where the flag is 0, and otherwise the size. A plan neither waits for the size nor fails over it unless it must.
function sizes.gate(flag, size)
  local least, most = bounds(flag)
  if least > 0 or most < 0 then
    return size
  elseif flag == 0 or math.type(size) and least == 0 and most == 1 then
    return flag * size
  end
  local low, high = bounds(size)
  return operation("gate", { flag, size }, math.min(low, 0.0), math.max(high, 0.0))
end

-- The list's item at an index that counts from 0. `weigh(flag, item)` is by default their product.
function sizes.pick(index, list, weigh)
  local picked = 0
  for place, item in ipairs(list) do
    local flag = 1 - sizes.min(1, sizes.max(index - place + 1, place - 1 - index))
    picked = picked + (weigh or multiply)(flag, item)
  end
  return picked
end

local function refuse(message)
  return function()
    error(message, 2)
  end
end

local ARITHMETIC = {
  __add = function(a, b) return add(a, b, 1) end,
  __sub = function(a, b) return add(a, b, -1) end,
  __mul = multiply,
  __idiv = divide,
  __mod = function(a, b) return add(a, multiply(divide(a, b), b), -1) end,
  __div = false,
  __pow = false,
}

for event, compute in pairs(ARITHMETIC) do
  Size[event] = function(a, b)
    local other = not sizes.from(b) and getmetatable(b)
    if other and other.is_tensor and other[event] then
      return other[event](a, b)
    elseif not (compute and sizes.from(a) and sizes.from(b)) then
      error("sizes are whole numbers: they take +, -, *, // and %; for a ratio, use op.f32_size", 2)
    end
    local result = compute(sizes.from(a), sizes.from(b))
    return result
  end
end

function Size.__unm(size)
  return add(0, size, -1)
end

Size.__lt = refuse("only a plan knows this size, so it cannot be compared; use op.min_size or op.max_size")
Size.__le = Size.__lt

-- The size as a sum of products. `format_atom(atom)` gives text that can stand as a factor.
function sizes.format(size, format_atom)
  local constant, terms = polynomials.parts(size)
  local parts = {}
  for index, term in ipairs(terms) do
    local factors = {}
    if term.coefficient ~= 1 then
      factors[1] = term.coefficient
    end
    for _, atom in ipairs(term.product.atoms) do
      table.insert(factors, format_atom(atom))
    end
    parts[index] = table.concat(factors, " * ")
  end
  if constant ~= 0 or #parts == 0 then
    table.insert(parts, constant)
  end
  return (table.concat(parts, " + "):gsub("%+ %-", "- "))
end

local MAX_FORMATTED_DEPTH = 3
local OPERATORS = { multiply = " * ", divide = " // " }

local function for_message(size, depth)
  return sizes.format(size, function(atom)
    if atom.name or atom.root or depth == MAX_FORMATTED_DEPTH then
      return atom.name and atom.name:gsub("^%.", "") or atom.label or "..."
    end
    local operator, operands = OPERATORS[atom.kind], {}
    for index, operand in ipairs(atom.operands) do
      operands[index] = for_message(operand, depth + 1)
      if operator and operands[index]:find(" ") then
        operands[index] = "(" .. operands[index] .. ")"
      end
    end
    if not operator then
      return ("%s(%s)"):format(atom.kind, table.concat(operands, ", "))
    elseif polynomials.lone_atom(size) then
      return table.concat(operands, operator)
    end
    return "(" .. table.concat(operands, operator) .. ")"
  end)
end

function Size.__tostring(size)
  return for_message(size, 0)
end

return sizes
