-- Finds the reductions that a CPU does best to compute for many pixels side by side: those with loops, whose reads all
-- stay put or move along a row as the pixel does.

local expression = require("lib.expression")
local stages = require("index.stages")
local util = require("lib.util")

local function moves(text, moving)
  for _, name in ipairs(expression.names(text)) do
    if moving[name] then
      return true
    end
  end
  return false
end

-- Whether an index is x, plus terms that do not move.
local function keeps_stride(index, x, moving)
  local parts, signs = expression.split(index, "+%-")
  local others = util.filter(parts, function(part, at) return part ~= x or signs[at] == "-" end)
  return #others == #parts - 1 and not moves(table.concat(others, " "), moving)
end

local function reads_along_rows(stage)
  local formula, operand_of, does = stage.formula, {}, true
  local x = formula.over[stages.inner_place(stage)].label
  local moving = { [x] = true }
  for place, input in ipairs(formula.inputs) do
    operand_of[input.label] = not input.filter and stage.operands[place]
  end
  for _, part in ipairs(util.joined(formula.lets, formula.terms)) do
    moving[part.label] = moves(part.expr, moving)
    expression.rewrite(part.expr, function(name, indices)
      local operand = operand_of[name]
      for place, index in ipairs(operand ~= nil and indices or {}) do
        local is_row = operand and place == stages.inner_place(operand)
        if moves(index, moving) and not (is_row and keeps_stride(index, x, moving)) then
          does = false
        end
      end
    end)
  end
  return does
end

-- The root's formula, if it is such a one.
return function(root)
  local stage = stages.along_rows(root)
  if not stage or not stage.formula then
    return nil
  elseif stage.formula.factors or stages.is_unrolled(stage) or not reads_along_rows(stage) then
    return false
  end
  return stage
end
