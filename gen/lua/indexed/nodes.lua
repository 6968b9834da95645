-- Makes the nodes of the index engine. Beside what every node has, one has the `extents` of its last axes, its
-- `work`, and `siblings` for its further results. indexed/stages.lua describes a work's kinds.

local extents = require("indexed.extents")
local shapes = require("lib.shapes")
local util = require("lib.util")

local nodes = {}

local INDEXED = { name = "indexed" }

-- What is known of the last `rank` axes. It may be less than that.
function nodes.last_axes(shape, rank)
  return { table.unpack(shape, math.max(#shape - rank + 1, 1)) }
end

local function batch_of(inputs, ranks)
  return shapes.broadcast(util.map(inputs, function(input, index)
    local batch = { table.unpack(input.shape, 1, #input.shape - ranks[index]) }
    batch.leading = input.shape.leading and (#input.shape >= ranks[index] and input.shape.leading or {})
    return batch
  end))
end

-- `work` has the `input_extents` of each input, and `outputs`, each with a `type` and `extents`. Gives a node for each.
function nodes.add(add, label, inputs, work)
  local batch = batch_of(inputs, util.map(work.input_extents, function(list) return #list end))
  local function result(output, fields)
    return add(util.merged(fields, { label = label, type = output.type, extents = output.extents,
      shape = util.merged(util.joined(batch, output.extents), { leading = batch.leading }) }))
  end
  local first = result(work.outputs[1], { kind = "op", op = INDEXED, work = work, inputs = inputs, params = {} })
  first.siblings = util.map({ table.unpack(work.outputs, 2) }, function(output)
    return result(output, { kind = "sibling", inputs = { first },
      options = { dropped = #first.extents, extents = output.extents } })
  end)
  return first, table.unpack(first.siblings)
end

-- `named` has a value for each of the formula's sizes, and a scalar node for each of its parameters.
function nodes.add_formula(add, label, formula, inputs, named, fields)
  local function extent_of(axis)
    local extent = extents.evaluate(axis.extent, named) or shapes.fail("%s divides by zero", axis.extent)
    return math.type(extent) and extent < 0 and shapes.fail("%s is %d", axis.extent, extent) or extent
  end
  local over = util.map(formula.over, extent_of)
  return nodes.add(add, label, inputs, util.merged(fields, {
    kind = "formula", formula = formula, named = named, across = util.map(formula.across, extent_of),
    input_extents = util.map(formula.inputs, function(input)
      return util.map(input.axes, function(axis) return named[axis] or axis end)
    end),
    outputs = util.map(formula.outputs, function(output) return { type = output.type, extents = over } end),
  }))
end

return nodes
