-- Turns elementwise nodes into the graph steps of one kernel, for every engine. A linker collects the kernel's
-- `params`, the `scalars` that they stand for, and the `words` that define what its steps compute.

local groups = require("fusion.groups")
local steps = require("lib.steps")
local util = require("lib.util")

local Linker = {}
Linker.__index = Linker

function Linker:param(scalar)
  local key = groups.param_key(scalar)
  if not self.number_of[key] then
    table.insert(self.scalars, scalar)
    table.insert(self.params, { type = scalar.type, label = "p" .. #self.scalars })
    self.number_of[key] = #self.scalars
  end
  return { param = self.number_of[key], type = scalar.type }
end

function Linker:describe(node, link)
  local declaration = ""
  if not node.op.is_built_in then
    declaration = node.signature.declaration
  end
  table.insert(self.words, ("%s %s %s"):format(node.signature.family.name, declaration, node.scale or ""))
  for _, each in ipairs(util.joined(link.operands, link.params)) do
    table.insert(self.words, ("%s %s %s %s %s"):format(each.type.name, each.input, each.link, each.param, each.literal))
  end
end

-- The step that gives `result` from the nodes `inputs`. If `result` is not elementwise, `own_step` says what it does
-- to its inputs first.
function Linker:step(name, inputs, result, own_step)
  local links, operand_of = {}, {}
  for index, input in ipairs(inputs) do
    operand_of[input] = { input = index, type = input.type }
  end
  local operand
  local function link(node, step)
    local made = { step = step, operands = util.map(node.inputs, operand), params = util.map(node.params, operand),
      scale = node.scale }
    table.insert(links, made)
    self:describe(node, made)
    return { link = #links, type = step.output }
  end
  local function new_operand(node)
    if node.bits and not node.is_argument then
      return { literal = steps.literal(node.type, node.bits), type = node.type }
    elseif node.kind == "scalar" then
      return self:param(node)
    end
    return link(node, node.signature.family.step)
  end
  function operand(node)
    operand_of[node] = operand_of[node] or new_operand(node)
    return operand_of[node]
  end

  local last
  if own_step then
    last = link(result, own_step)
  else
    last = operand(result)
  end
  if result.is_scalar then
    table.insert(self.words, ("%s %s %s"):format(name, last.literal, last.param))
  else
    table.insert(self.words, name)
  end
  return util.merged(steps.graph(name, inputs, self.params, links, last.type), { result = last })
end

return function()
  return setmetatable({ params = {}, scalars = {}, number_of = {}, words = {} }, Linker)
end
