-- Makes the nodes of the index engine. Beside what every node has, one has the `extents` of its last axes, and its
-- `work`, whose kinds fusion/stages.lua describes.

local extents = require("indexed.extents")
local shapes = require("lib.shapes")
local util = require("lib.util")

local nodes = {}

local INDEXED = { name = "indexed", is_indexed = true }

-- `work` has the `input_extents` of each input, and `outputs`, each with a `type` and `extents`. Gives a node for each.
function nodes.add(trace, label, inputs, work)
  local batch = shapes.broadcast(util.map(inputs, function(input, index)
    return shapes.batch(input.shape, #work.input_extents[index])
  end))
  local function result(output, fields)
    return trace:add(util.merged(fields, { label = label, type = output.type, extents = output.extents,
      shape = shapes.extended(batch, output.extents) }))
  end
  local first = result(work.outputs[1], { kind = "op", op = INDEXED, work = work, inputs = inputs, params = {} })
  first.extras = util.map({ table.unpack(work.outputs, 2) }, function(output)
    return result(output, { kind = "extra", inputs = { first },
      options = { dropped = #first.extents, extents = output.extents } })
  end)
  return first, table.unpack(first.extras)
end

-- `named` has a value for each of the formula's sizes, and a scalar node for each of its parameters.
function nodes.add_formula(trace, label, formula, inputs, named, fields)
  local function extent_of(axis)
    local extent = extents.evaluate(axis.extent, named)
    if not extent then
      shapes.fail("%s divides by zero", axis.extent)
    end
    if math.type(extent) and extent < 0 then
      shapes.fail("%s is %d", axis.extent, extent)
    end
    return extent
  end
  local over = util.map(formula.over, extent_of)
  return nodes.add(trace, label, inputs, util.merged(fields, {
    kind = "formula", formula = formula, named = named, across = util.map(formula.across, extent_of),
    input_extents = util.map(formula.inputs, function(input)
      return util.map(input.axes, function(axis) return named[axis] or axis end)
    end),
    outputs = util.map(formula.outputs, function(output) return { type = output.type, extents = over } end),
  }))
end

return nodes
