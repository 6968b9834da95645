-- The form in which lib/sizes.lua keeps an expression: a polynomial with whole coefficients. Each exists once, so
-- equal polynomials compare equal, and one with no terms is a Lua integer.
--
--   constant   is added
--   terms      each has a `coefficient` and a `product` of `atoms`. The highest degree comes first
--   low, high  bounds on its value, which may be infinite
--
-- An atom has a `name`, or a `kind` and its `operands`. It has bounds too.

local polynomials = { Size = { __name = "size" } }

local known, products, atoms, atom_count = {}, {}, {}, 0

function polynomials.key(size)
  if math.type(size) then
    return tostring(size)
  end
  return size.key
end

function polynomials.bounds(size)
  if math.type(size) then
    return size + 0.0, size + 0.0
  end
  return size.low, size.high
end

-- The constant and the terms.
function polynomials.parts(size)
  if math.type(size) then
    return size, {}
  end
  return size.constant, size.terms
end

-- Zero times infinity is 0, since the bounded value is finite.
local function times(a, b)
  if a == 0 or b == 0 then
    return 0.0
  end
  return a * b
end

function polynomials.product_bounds(low, high, other_low, other_high)
  local ends = { times(low, other_low), times(low, other_high), times(high, other_low), times(high, other_high) }
  return math.min(table.unpack(ends)), math.max(table.unpack(ends))
end

function polynomials.product(list)
  table.sort(list, function(a, b) return a.number < b.number end)
  local numbers, low, high = {}, 1.0, 1.0
  for index, atom in ipairs(list) do
    numbers[index] = atom.number
    low, high = polynomials.product_bounds(low, high, atom.low, atom.high)
  end
  local key = table.concat(numbers, "*")
  products[key] = products[key] or { atoms = list, key = key, low = low, high = high }
  return products[key]
end

local ONE = polynomials.product({})

-- An order that multiplication keeps, as long division needs.
local function comes_first(a, b)
  local left, right = a.product.atoms, b.product.atoms
  if #left ~= #right then
    return #left > #right
  end
  for index, atom in ipairs(left) do
    if atom ~= right[index] then
      return atom.number < right[index].number
    end
  end
  return false
end

-- From the coefficient of each product.
function polynomials.new(coefficients)
  local constant, terms = coefficients[ONE] or 0, {}
  for product, coefficient in pairs(coefficients) do
    if product ~= ONE and coefficient ~= 0 then
      table.insert(terms, { product = product, coefficient = coefficient })
    end
  end
  if #terms == 0 then
    return constant
  end
  table.sort(terms, comes_first)
  local words, low, high = { constant }, constant + 0.0, constant + 0.0
  for index, term in ipairs(terms) do
    words[index + 1] = term.coefficient .. "#" .. term.product.key
    local least, most = polynomials.product_bounds(term.coefficient, term.coefficient, term.product.low,
      term.product.high)
    low, high = low + least, high + most
  end
  local key = table.concat(words, " ")
  known[key] = known[key]
    or setmetatable({ constant = constant, terms = terms, key = key, low = low, high = high }, polynomials.Size)
  return known[key]
end

function polynomials.of_atom(atom)
  return polynomials.new({ [polynomials.product({ atom })] = 1 })
end

-- The polynomial of one atom, which `key` tells from all others.
function polynomials.atom(key, fields)
  if not atoms[key] then
    atom_count = atom_count + 1
    fields.number, atoms[key] = atom_count, fields
  end
  return polynomials.of_atom(atoms[key])
end

function polynomials.operation(kind, operands, low, high)
  local keys = {}
  for index, operand in ipairs(operands) do
    keys[index] = polynomials.key(operand)
  end
  return polynomials.atom(("%s(%s)"):format(kind, table.concat(keys, ",")),
    { kind = kind, operands = operands, low = low, high = high })
end

-- The atom, if the size is one atom plus a constant.
function polynomials.lone_atom(size)
  local _, terms = polynomials.parts(size)
  if #terms == 1 and terms[1].coefficient == 1 and #terms[1].product.atoms == 1 then
    return terms[1].product.atoms[1]
  end
end

-- A table of the coefficient of each product, the constant's too.
function polynomials.coefficients(size)
  local constant, terms = polynomials.parts(size)
  local coefficients = { [ONE] = constant }
  for _, term in ipairs(terms) do
    coefficients[term.product] = term.coefficient
  end
  return coefficients
end

-- Adds a * b to a coefficient. False if that would pass 64 bits.
local function accumulate(coefficients, product, a, b)
  local before = coefficients[product] or 0
  coefficients[product] = before + a * b
  return math.abs(before + (a + 0.0) * b) <= 2.0 ^ 63
end

-- a + b * factor, or nil if a coefficient would overflow.
function polynomials.add(a, b, factor)
  local sum = polynomials.coefficients(a)
  for product, coefficient in pairs(polynomials.coefficients(b)) do
    if not accumulate(sum, product, coefficient, factor) then
      return nil
    end
  end
  return polynomials.new(sum)
end

-- a * b, or nil if a coefficient would overflow.
function polynomials.multiply(a, b)
  local sum, rights = {}, polynomials.coefficients(b)
  for left, left_coefficient in pairs(polynomials.coefficients(a)) do
    for right, right_coefficient in pairs(rights) do
      local joined = table.move(right.atoms, 1, #right.atoms, #left.atoms + 1, { table.unpack(left.atoms) })
      if not accumulate(sum, polynomials.product(joined), left_coefficient, right_coefficient) then
        return nil
      end
    end
  end
  return polynomials.new(sum)
end

-- The product that is left of `whole` without the atoms of `part`, or nil if it lacks one.
local function without(whole, part)
  local rest, matched = {}, 0
  for _, atom in ipairs(whole.atoms) do
    if atom == part.atoms[matched + 1] then
      matched = matched + 1
    else
      table.insert(rest, atom)
    end
  end
  if matched == #part.atoms then
    return polynomials.product(rest)
  end
end

-- The polynomial that the divisor must be multiplied by to give the dividend, or nil.
function polynomials.exact_quotient(dividend, divisor)
  local quotient, lead = {}, divisor.terms[1]
  while dividend ~= 0 do
    local _, terms = polynomials.parts(dividend)
    local rest = terms[1] and without(terms[1].product, lead.product)
    if not rest or terms[1].coefficient % lead.coefficient ~= 0 then
      return nil
    end
    quotient[rest] = terms[1].coefficient // lead.coefficient
    local taken = polynomials.multiply(polynomials.new({ [rest] = quotient[rest] }), divisor)
    dividend = taken and polynomials.add(dividend, taken, -1)
    if not dividend then
      return nil
    end
  end
  return polynomials.new(quotient)
end

return polynomials
