-- The norm engine is fast only on contiguous rows. In any other layout, such as that of an instance norm after a
-- convolution, reductions find the moments, and the rest fuses with the steps that follow.

local calls = require("graph.calls")
local engines = require("engines")
local tensors = require("graph.tensors")
local types = require("types")

local function is_strided(x)
  for at = #(x.layout or {}), 1, -1 do
    local place = x.layout[at]
    if place == #x.shape or x.shape[place] ~= 1 then
      return place ~= #x.shape
    end
  end
  return false
end

local function spelt_out(trace, norm, arguments)
  local function call(name, ...)
    return tensors.new(calls.op(trace, engines.ops[name], nil, table.pack(...)))
  end
  local function wide(given)
    local node = tensors.node(given)
    return node and node.type ~= types.f32 and call("cast", given, { output = "f32" }) or given
  end
  local function mean(x)
    return call("mean", x, { axes = { -1 }, keep_dims = true, label = norm.label })
  end
  local is_centred = #norm.inputs == 3
  local centre = is_centred and mean(wide(arguments[1]))
  -- Each reader computes it anew, so that it is never stored.
  local function deviation()
    return is_centred and call("sub", wide(arguments[1]), centre) or wide(arguments[1])
  end
  local first = deviation()
  local gain = call("div", 1, call("sqrt", call("add", mean(call("mul", first, first)), tensors.new(norm.params[1]))))
  local result = call("mul", call("mul", deviation(), gain, { label = norm.label }), wide(arguments[2]))
  result = is_centred and call("add", result, wide(arguments[3])) or result
  return norm.type == types.f32 and result or call("cast", result, { output = norm.type.name })
end

-- Gives what stands for the node that a call of layer_norm or rms_norm has made.
return function(trace, norm, arguments)
  return is_strided(norm.inputs[1]) and spelt_out(trace, norm, arguments) or tensors.new(norm)
end
