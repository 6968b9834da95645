-- A size is a Lua integer, or an expression of sizes that only a plan knows. An expression is kept as a sum of
-- atoms with factors, and each exists once, so sizes that are equal for any inputs mostly compare equal.
--
--   constant  is added
--   terms     each has an `atom` and its `factor`. An atom has a `name`, or a `kind` and two sizes

local sizes = {}

local Size = {}
local known, atoms, atom_count = {}, {}, 0

function sizes.is_symbolic(value)
  return getmetatable(value) == Size
end

-- The size that a user's value stands for, or nil. In Lua, 2^8 and 512 / 2 are floats.
function sizes.from(value)
  return sizes.is_symbolic(value) and value or math.type(value) and math.tointeger(value) or nil
end

local function key_of(size)
  return math.type(size) and tostring(size) or size.key
end

local function sum(constant, factors)
  local terms, key = {}, { constant }
  for atom, factor in pairs(factors) do
    terms[#terms + 1] = factor ~= 0 and { atom = atom, factor = factor } or nil
  end
  table.sort(terms, function(a, b)
    return a.atom.number < b.atom.number
  end)
  for index, term in ipairs(terms) do
    key[index + 1] = term.factor .. "#" .. term.atom.number
  end
  key = table.concat(key, " ")
  known[key] = known[key] or #terms == 0 and constant
    or setmetatable({ constant = constant, terms = terms, key = key }, Size)
  return known[key]
end

local function of_atom(key, atom)
  if not atoms[key] then
    atom_count = atom_count + 1
    atom.number, atoms[key] = atom_count, atom
  end
  return sum(0, { [atoms[key]] = 1 })
end

local function operation(kind, left, right)
  return of_atom(("%s(%s,%s)"):format(kind, key_of(left), key_of(right)), { kind = kind, left = left, right = right })
end

local function commuting(kind, a, b)
  return key_of(a) < key_of(b) and operation(kind, a, b) or operation(kind, b, a)
end

function sizes.named(name)
  return of_atom(name, { kind = "named", name = name })
end

-- a + b * factor
local function add(a, b, factor)
  local constant, factors = 0, {}
  for _, part in ipairs({ { a, 1 }, { b, factor } }) do
    local size, times = part[1], part[2]
    constant = constant + (math.type(size) and size or size.constant) * times
    for _, term in ipairs(math.type(size) and {} or size.terms) do
      factors[term.atom] = (factors[term.atom] or 0) + term.factor * times
    end
  end
  return sum(constant, factors)
end

local function multiply(a, b)
  return math.type(b) and add(0, a, b) or math.type(a) and add(0, b, a) or commuting("multiply", a, b)
end

-- Whole multiples of the divisor come out, so (h + 2 - 3) // 2 + 1 is (h + 1) // 2.
local function divide(a, b)
  if b == 0 then
    error("a size is divided by zero", 3)
  elseif not math.type(b) or b < 0 then
    return a == 0 and 0 or operation("divide", a, b)
  end
  local wholes, rests = {}, {}
  for _, term in ipairs(a.terms) do
    local list = term.factor % b == 0 and wholes or rests
    list[term.atom] = list == wholes and term.factor // b or term.factor
  end
  local rest = sum(a.constant % b, rests)
  return add(sum(a.constant // b, wholes), math.type(rest) and 0 or operation("divide", rest, b), 1)
end

local function extreme(kind, a, b)
  local difference = add(a, b, -1)
  if math.type(difference) then
    return (difference < 0) == (kind == "min") and a or b
  end
  return commuting(kind, a, b)
end

function sizes.min(a, b)
  return extreme("min", a, b)
end

function sizes.max(a, b)
  return extreme("max", a, b)
end

-- `a` if the flag is 1, and `b` if it is 0.
function sizes.choose(flag, a, b)
  return flag * a + (1 - flag) * b
end

-- The list's item at an index that counts from 0.
function sizes.pick(index, list)
  local picked = 0
  for place, item in ipairs(list) do
    picked = picked + (1 - sizes.min(1, sizes.max(index - place + 1, place - 1 - index))) * item
  end
  return picked
end

-- The extent that two broadcast to, if they do.
function sizes.broadcast(a, b)
  if a == b or b == 1 or math.type(a) and a ~= 1 then
    return a
  end
  return (a == 1 or math.type(b)) and b or commuting("broadcast", a, b)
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
      error("sizes are whole numbers: they take +, -, *, // and %; for a ratio, divide a tensor by one", 2)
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

local SPELLINGS = { multiply = "%s * %s", divide = "%s // %s" }

local function spell(size, depth)
  if math.type(size) or depth > 3 then
    return math.type(size) and tostring(size) or "..."
  end
  local parts = {}
  for index, term in ipairs(size.terms) do
    local atom = term.atom
    local text = atom.name or (SPELLINGS[atom.kind] or atom.kind .. "(%s, %s)"):format(spell(atom.left, depth + 1),
      spell(atom.right, depth + 1))
    parts[index] = term.factor == 1 and text or ("%d * %s"):format(term.factor, atom.name or "(" .. text .. ")")
  end
  parts[#parts + 1] = size.constant ~= 0 and size.constant or nil
  local text = table.concat(parts, " + "):gsub("%+ %-", "- ")
  return depth > 0 and text:find(" ") and "(" .. text .. ")" or text
end

function Size.__tostring(size)
  return spell(size, 0)
end

return sizes
