-- What the ONNX importer asks the generator, through python/native/generator.c. It has no shape rules, size algebra or
-- lists of ops of its own. A query raises a string for a mistake.

local built_ins = require("pipeline.built_ins")
local engines = require("engines")
local library = require("library.ops")
local new_trace = require("graph.trace")
local polynomials = require("lib.polynomials")
local reals = require("lib.reals")
local shapes = require("lib.shapes")
local sizes = require("lib.sizes")
local tensors = require("graph.tensors")
local types = require("types")
local util = require("lib.util")
local views = require("graph.views")

local queries = {
  named = sizes.named,
  least = sizes.bounds,
  add = function(a, b) return a + b end,
  subtract = function(a, b) return a - b end,
  multiply = function(a, b) return a * b end,
  divide = function(a, b) return a // b end,
  min = sizes.min,
  max = sizes.max,
  less = sizes.less,
  gate = sizes.gate,
  broadcast = shapes.broadcast,
  text = tostring,
  truncate = reals.truncate,
}

-- A size that the manifest will define under this name.
function queries.bounded(name, low, high)
  return polynomials.atom(name, { kind = "named", name = name, low = low, high = high })
end

-- Those of the named sizes that any of the values is computed from.
function queries.mentioned(values, named)
  local found, is_wanted = {}, util.set(named)
  for _, value in ipairs(values) do
    sizes.has_atom(reals.is_real(value) and value.bits or value, function(atom)
      local size = atom.name and polynomials.of_atom(atom)
      if is_wanted[size] then
        found[#found + 1], is_wanted[size] = size, nil
      end
    end)
  end
  return found
end

-- Nil if a plan cannot compute that operation.
function queries.real(type, operation, operands)
  return reals.compute(types[type], operation, operands)
end

local function kind_of(name)
  local op = engines.ops[name]
  if views[name] then
    return "view"
  elseif not op then
    return "indexed"
  elseif op.is_elementwise then
    return "elementwise"
  elseif op.fusion.keeps_inputs then
    return "layer"
  end
  return op.rules
end

-- An op's kind, the types that it takes, and the longest last axis that its fast kernels take, if that is limited.
function queries.describe(name)
  local op = engines.ops[name] or library[name] or {}
  return { kind_of(name), util.column(op.first_types or op.accepts or op.types or types.all, "name"), op.fast_extent }
end

-- The names that `describe` and `infer` take.
function queries.names()
  return util.filter(util.sorted_keys(built_ins), function(name)
    return views[name] or library[name] or engines.ops[name]
  end)
end

-- Each input, and each of the results, is { type, shape }.
function queries.infer(name, inputs, options)
  local trace = new_trace({ file = "", line = 0 })
  local arguments = util.map(inputs, function(input)
    return tensors.new(trace:add({ kind = "input", type = types[input[1]], shape = input[2] }))
  end)
  if views[name] and views[name].joins then
    arguments = { arguments }
  end
  table.insert(arguments, options)
  return util.map({ built_ins[name](trace, table.pack(table.unpack(arguments))) }, function(tensor)
    local node = tensors.node(tensor)
    return { node.type.name, shapes.copy(node.shape) }
  end)
end

local FORMULAS = { multiply = "(%s) * (%s)", divide = "(%s) // (%s)", min = "op.min_size(%s, %s)",
  max = "op.max_size(%s, %s)", broadcast = "op.broadcast_size(%s, %s)", gate = "op.gate_size(%s, %s)" }

local Formatter = {}
Formatter.__index = Formatter

function Formatter:define(value, formula)
  self.count = self.count + 1
  self.names[value] = ("s[%d]"):format(self.count)
  table.insert(self.lines, self.names[value] .. " = " .. formula)
  return self.names[value]
end

function Formatter:atom(atom)
  if self.names[atom] then
    return self.names[atom]
  elseif atom.name and load("return n." .. atom.name) then
    return "n." .. atom.name
  elseif atom.name then -- It is one of Lua's keywords.
    return ("n[%q]"):format(atom.name)
  elseif atom.real then
    return self:define(atom, ("op.whole_size(%s)"):format(self:format(atom.real)))
  end
  local formula = self:format(atom.operands[1])
  for index = 2, #atom.operands do
    formula = FORMULAS[atom.kind]:format(formula, self:format(atom.operands[index]))
  end
  return self:define(atom, formula)
end

function Formatter:format(value)
  if math.type(value) then
    return ("%q"):format(value)
  elseif not reals.is_real(value) then
    return sizes.format(value, function(atom) return self:atom(atom) end)
  elseif self.names[value] then
    return self.names[value]
  end
  local operands = util.map(value.operands, function(operand) return self:format(operand) end)
  return self:define(value, ("op.%s_size(%q, %s)"):format(value.type.name, value.operation,
    table.concat(operands, ", ")))
end

-- It formats the sizes of one manifest, which has the named ones in `n` and keeps others in `s`.
function queries.new_formatter()
  return setmetatable({ names = {}, count = 0 }, Formatter)
end

-- Gives the text, and the lines that must come before it.
function queries.format(formatter, value)
  formatter.lines = {}
  return { formatter:format(value), formatter.lines }
end

-- `call` lists a query's name and its arguments.
return function(call)
  local is_answered, answer = pcall(queries[call[1]], table.unpack(call, 2))
  if is_answered then
    return answer
  elseif type(answer) == "table" then
    error(answer.mistake, 0)
  end
  error((answer:gsub("^[^:]*%.lua:%d+: ", "")), 0)
end
