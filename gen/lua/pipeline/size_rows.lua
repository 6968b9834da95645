-- A pipeline's table of sizes, in which each row is computed from earlier ones. Rows count from 0.

local polynomials = require("lib.polynomials")

-- As kiln_size_kind numbers them.
local KINDS = { number = 0, named = 1, add = 2, multiply = 3, divide = 4, min = 5, max = 6, broadcast = 7, check = 8,
  site = 9, to_real = 10, truncate = 11, to_f32 = 12, real_add = 13, real_multiply = 14, real_divide = 15,
  real_max = 16, sqrt = 17, floor = 18 }

local SizeRows = {}
SizeRows.__index = SizeRows

-- `name` is shown in messages, and is by default the `key` that tells the row from others.
function SizeRows:row(kind, left, right, key, name)
  local whole_key = ("%s %d %d %s"):format(kind, left, right, key)
  if not self.known[whole_key] then
    self.known[whole_key] = #self.list
    table.insert(self.list, { kind = KINDS[kind], left = left, right = right, name = name or key })
  end
  return self.known[whole_key]
end

-- Combines some rows from the left. A kind with one operand ignores the second.
function SizeRows:folded(kind, rows)
  local row = self:row(kind, rows[1], rows[2] or rows[1])
  for index = 3, #rows do
    row = self:row(kind, row, rows[index])
  end
  return row
end

function SizeRows:joined(kind, rows)
  if #rows == 1 then
    return rows[1]
  end
  return self:folded(kind, rows)
end

function SizeRows:of_atom(atom)
  if atom.kind == "named" then
    -- A name that starts with a point is left out of messages.
    return self:row("named", 0, 0, atom.name, (atom.name:gsub("^%..*", "")))
  elseif atom.kind == "site" then
    return self:row("site", 0, 0, atom.label)
  end
  self.known[atom] = self.known[atom] or self:folded(atom.kind, self:of_list(atom.operands))
  return self.known[atom]
end

function SizeRows:of_term(term)
  local factors = {}
  for index, atom in ipairs(term.product.atoms) do
    factors[index] = self:of_atom(atom)
  end
  if term.coefficient ~= 1 then
    table.insert(factors, self:of(term.coefficient))
  end
  return self:joined("multiply", factors)
end

function SizeRows:of(size)
  if math.type(size) then
    return self:row("number", size, 0)
  elseif not self.known[size] then
    local constant, terms = polynomials.parts(size)
    local parts = {}
    for index, term in ipairs(terms) do
      parts[index] = self:of_term(term)
    end
    if constant ~= 0 then
      table.insert(parts, self:of(constant))
    end
    self.known[size] = self:joined("add", parts)
  end
  return self.known[size]
end

function SizeRows:of_list(sizes)
  local rows = {}
  for index, size in ipairs(sizes) do
    rows[index] = self:of(size)
  end
  return rows
end

function SizeRows:check(size, message, is_of_lengths)
  self:row("check", self:of(size), is_of_lengths and 1 or 0, message)
end

return function()
  return setmetatable({ list = {}, known = {} }, SizeRows)
end
