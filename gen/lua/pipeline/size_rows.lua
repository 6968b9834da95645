-- A pipeline's table of sizes, in which each row is computed from earlier ones. Rows count from 0.

local polynomials = require("lib.polynomials")

-- As kiln_size_kind numbers them.
local KINDS = { number = 0, named = 1, add = 2, multiply = 3, divide = 4, min = 5, max = 6, broadcast = 7, check = 8,
  site = 9, to_real = 10, truncate = 11, to_f32 = 12, real_add = 13, real_multiply = 14, real_divide = 15,
  real_max = 16, sqrt = 17, floor = 18, gate = 19, node_check = 20, read = 21, extent = 22 }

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

-- A name that starts with a point is left out of messages.
function SizeRows:named(atom)
  return self:row("named", 0, 0, atom.name or tostring(atom.number), ((atom.name or ""):gsub("^%..*", "")))
end

-- A loop's body is given what does not vary. It takes a gate whole, since what lies behind that may be unknown.
function SizeRows:is_given(atom)
  local is_whole = atom.name or atom.root or atom.kind == "gate"
  return self.trace.outer and is_whole and not self.trace:varies(polynomials.of_atom(atom))
end

function SizeRows:of_atom(atom)
  if self:is_given(atom) and not self.known[atom] then
    self.known[atom] = self:named(atom)
    table.insert(self.given, polynomials.of_atom(atom))
  elseif self.known[atom] then
    return self.known[atom]
  elseif atom.root and atom.owner ~= self.trace or atom.is_trip and not self.trace.outer then
    self.trace.pipeline.entry:fail("body", "it uses a size that belongs to another pipeline, or to a loop's body")
  elseif atom.root then
    self.known[atom] = self:row(atom.kind, 0, atom.index, tostring(atom.number), atom.label)
    self.roots[self.list[#self.list]] = atom.root
  elseif atom.kind == "named" then
    self.known[atom] = self:named(atom)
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

function SizeRows:check_node(size, message, value)
  self:row("node_check", self:of(size), value, message)
end

-- Gives the rows that come from nodes their values' numbers.
function SizeRows:link(number_of)
  for row, root in pairs(self.roots) do
    row.left = number_of[root.node]
  end
end

-- `given` lists the sizes that a loop's body takes from outside.
return function(trace)
  return setmetatable({ trace = trace, list = {}, known = {}, given = {}, roots = {} }, SizeRows)
end
