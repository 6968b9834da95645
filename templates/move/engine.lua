-- The move engine: reverse, permute and copy. They share one family for each size of element.

local family = require("lib.family")
local shapes = require("lib.shapes")
local steps = require("lib.steps")
local strategies = require("move.strategies")
local types = require("types")
local util = require("lib.util")

local MAX_AXES = #strategies["move.rows"].variants

local function move(rules, names)
  local op = { rules = rules, accepts = types.all, input_count = 1, keeps_type = true, shape = shapes.of_first,
    fusion = { most_inputs = 1 } }
  function op.fusion.family(_, parts)
    local strategies_with_steps = {}
    for _, name in ipairs(names) do
      if name ~= "move.dynamic" then
        table.insert(strategies_with_steps, name)
      end
    end
    return family.new({ name = parts.name, strategies = strategies_with_steps, output = parts.output, moves = true,
      step = steps.sequence(parts.load, parts.store) })
  end
  function op.signatures(_, inputs)
    local bits = types.integer(inputs[1].size, false)
    return family.by_size(op, inputs[1], family.new({ name = "move" .. bits.size, strategies = names,
      shared = util.sorted_keys(strategies), step = steps.cast(bits, bits), output = bits, moves = true }))
  end
  return op
end

local rearranging = { "move.general", "move.rows", "move.pixels", "move.planar", "move.transpose", "move.tiles" }
local ops = {
  reverse = move("reverse", { "move.general", "move.rows", "move.pixels", "move.tiles", "move.dynamic" }),
  permute = move("permute", rearranging),
  copy = move("copy", rearranging),
}

ops.permute.shape = shapes.permuted
ops.reverse.shape = shapes.reversed

local function is_channels(extent)
  return extent == 3 or extent == 4
end

-- A map reads a view well if its rows stay rows, or if it spreads pixels over planes.
function ops.permute.as_view(shape, options)
  local order = shapes.order(shape, options.axes)
  local innermost = order and order[#order]
  return (innermost == #shape or innermost == #shape - 1 and is_channels(shape[#shape])) and "transpose"
end

function ops.reverse.as_view(shape, options)
  local places = not shape.leading and shapes.places(shape, options.axes)
  return places and not util.find(places, #shape) and "flip"
end

function ops.copy.as_view(shape)
  return not shape.leading and "flip"
end

ops.reverse.fields = { "max_axes" }

function ops.reverse.kernel_filter(entry)
  local most = entry.fields.max_axes
  if most ~= nil and not util.set(strategies["move.rows"].variants)[most] then
    entry:fail("max_axes", "max_axes must be a whole number from 1 to %d", MAX_AXES)
  end
  return function(kernel)
    return kernel.strategy ~= "move.rows" or kernel.variant <= (most or MAX_AXES)
  end
end

return { ops = ops, strategies = strategies }
