-- The fields that let a reduction, built in or a user's, stand in a pipeline.

local shapes = require("lib.shapes")
local passes = require("reduce.family")
local util = require("lib.util")

local function shape(inputs, options)
  local whole = shapes.broadcast(inputs)
  local places = shapes.places(whole, options.axes)
  if not places then
    local is_scalar = options.axes == "all" and not options.keep_dims
    return is_scalar and {} or shapes.unknown()
  end
  local is_reduced, result = util.set(places), { leading = whole.leading }
  for place, extent in ipairs(whole) do
    if not is_reduced[place] then
      table.insert(result, extent)
    elseif options.keep_dims then
      table.insert(result, 1)
    end
  end
  return result
end

-- The kept axes stay in their order in memory.
local function layout(node)
  local input = node.inputs[1]
  local reduced = #node.inputs == 1 and not input.is_incidental and shapes.places(input.shape, node.options.axes)
  if not input.layout or not reduced or node.options.keep_dims then
    return reduced and input.layout or nil
  end
  local kept = util.filter(util.range(#input.shape), function(place) return not util.find(reduced, place) end)
  return util.map(input.layout, function(place) return util.find(kept, place) end)
end

local fusion = { takes_quantised = true, finishes_with_params = true }

function fusion.own_step(signature)
  return signature.family.expression
end

-- Either pass may write the output, so both apply the epilogue. A fused op's second pass is given its parameters.
function fusion.family(signature, parts)
  local plain = signature.family
  local reduction = util.merged(plain.reduction, { outputs = { signature.output } })
  local finish = plain.finish
  if parts.store or #parts.load.params > 0 or plain.expression then
    finish = passes.finish(parts.name .. "_partials",
      util.merged(reduction, plain.expression and {} or { operand = reduction.total, lane = reduction.total }),
        parts.store)
    finish.params = parts.load.params
  end
  return passes.first({ name = parts.name, reduction = reduction, element = plain.element, finish = finish,
    expression = #parts.load.links > 0 and parts.load or nil,
    epilogue = parts.store })
end

return { shape = shape, layout = layout, fusion = fusion }
