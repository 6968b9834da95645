-- The fields that let a reduction, built in or a user's, stand in a pipeline.

local shapes = require("lib.shapes")
local passes = require("reduce.family")
local util = require("lib.util")

local function shape(inputs, options)
  local whole = shapes.broadcast(inputs)
  local places = shapes.places(whole, options.axes)
  if not places then
    return options.axes == "all" and not options.keep_dims and {} or shapes.unknown()
  end
  local is_reduced = util.set(places)
  return util.merged(util.map(whole, function(extent, place)
    return not is_reduced[place] and extent or options.keep_dims and 1 or nil
  end), { leading = whole.leading })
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

return { shape = shape, fusion = fusion }
