-- Decides what two extents broadcast to. In general only a plan knows which of them is 1, but the answer is often
-- sure, and then the shapes stay equal and their ops can fuse. Whether they broadcast at all is the op's to check.

local polynomials = require("lib.polynomials")
local sizes = require("lib.sizes")
local util = require("lib.util")

local function gcd(a, b)
  while b ~= 0 do
    a, b = b, a % b
  end
  return math.abs(a)
end

local function may_be_one(size)
  if math.type(size) then
    return size == 1
  end
  local spacing = 0
  for _, term in ipairs(size.terms) do
    spacing = gcd(spacing, term.coefficient)
  end
  return size.low <= 1 and size.high >= 1 and (1 - size.constant) % spacing == 0
end

local broadcast

local REBUILD = {
  min = sizes.min,
  max = sizes.max,
  multiply = function(a, b) return a * b end,
  divide = function(a, b) return a // b end,
  broadcast = function(a, b) return broadcast(a, b) end,
}

-- The size, if the atom `fixed` is the number `value`.
local function substituted(size, fixed, value)
  local done = { [fixed] = value }
  local of_size
  local function of_atom(atom)
    -- An atom holds only older ones.
    if atom.number < fixed.number or not REBUILD[atom.kind] then
      return polynomials.of_atom(atom)
    end
    local result = of_size(atom.operands[1])
    for index = 2, #atom.operands do
      result = REBUILD[atom.kind](result, of_size(atom.operands[index]))
    end
    return result
  end
  function of_size(whole)
    local sum, terms = polynomials.parts(whole)
    for _, term in ipairs(terms) do
      local product = term.coefficient
      for _, atom in ipairs(term.product.atoms) do
        done[atom] = done[atom] or of_atom(atom)
        product = product * done[atom]
      end
      sum = sum + product
    end
    return sum
  end
  return of_size(size)
end

-- Whether `other` is 1 whenever `size` is, so that it can never widen it.
local function covers(size, other)
  if size == other or other == 1 or not may_be_one(size) then
    return true
  end
  local atom = polynomials.lone_atom(size)
  if not atom then
    return false
  end
  -- That value may be one for which a plan fails, by a division by zero.
  local is_defined, value = pcall(substituted, other, atom, 1 - size.constant)
  return is_defined and value == 1
end

-- The extents that a size is the broadcast of.
local function members(size)
  local atom = polynomials.lone_atom(size)
  if atom and atom.kind == "broadcast" and size.constant == 0 then
    return atom.operands
  end
  return { size }
end

local function is_covered(extent, list)
  return util.any(list, function(member) return covers(member, extent) end)
end

local function uncovered(extents, list)
  local left = {}
  for _, extent in ipairs(extents) do
    if not is_covered(extent, list) then
      table.insert(left, extent)
    end
  end
  return left
end

local function joined(a, b)
  local added = uncovered(members(b), members(a))
  if #added == 0 then
    return a
  end
  local list = util.joined(uncovered(members(a), added), added)
  if #list == 1 then
    return list[1]
  end
  table.sort(list, function(left, right) return left.key < right.key end)
  local low, high = math.huge, -math.huge
  for _, member in ipairs(list) do
    low, high = math.min(low, member.low), math.max(high, member.high)
  end
  return polynomials.operation("broadcast", list, low, high)
end

local known = {}

-- Where either would do, it is a number, or else the first.
function broadcast(a, b)
  if a == b or b == 1 or math.type(a) and a ~= 1 then
    return a
  elseif a == 1 or math.type(b) then
    return b
  end
  local key = a.key .. "," .. b.key
  known[key] = known[key] or joined(a, b)
  return known[key]
end

return broadcast
