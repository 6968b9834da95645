-- The symbolic tensors by which a pipeline's body knows its nodes. They show only a type and a shape.

local nodes = require("graph.nodes")
local sandbox = require("sandbox")
local shapes = require("lib.shapes")

-- pipeline/body.lua adds the arithmetic operators.
local Tensor = { is_tensor = true }

local tensors = { Tensor = Tensor }

local node_of = setmetatable({}, { __mode = "k" })

function tensors.new(node)
  local tensor = setmetatable({}, Tensor)
  node_of[tensor] = node
  return tensor
end

-- Nil for anything that is not a tensor.
function tensors.node(value)
  return node_of[value]
end

local is_user_shape = setmetatable({}, { __mode = "k" })

local function shape_for_user(shape)
  local function fail(text)
    sandbox.fail(sandbox.here(), "%s; the shape is %s", text, shapes.format(shape))
  end
  local Shape = {}
  function Shape.__index(_, index)
    if math.type(index) == "integer" and index < 0 and -index <= #shape then
      return shape[#shape + 1 + index]
    elseif shape.leading then
      fail(("axis %s is not known until a plan is made"):format(index))
    elseif index ~= #shape + 1 then -- Where ipairs ends.
      fail(("there is no axis %s: they count from 1, or from -1 at the end"):format(index))
    end
    return nil
  end
  function Shape.__len()
    if shape.leading then
      fail("the rank is not known until a plan is made")
    end
    return #shape
  end
  function Shape.__tostring()
    return shapes.format(shape)
  end
  local known = shape.leading and {} or shapes.copy(shape)
  is_user_shape[known] = true
  return setmetatable(known, Shape)
end

-- A tensor's `shape` may stand for a list of sizes. Any other value is returned as it is.
function tensors.shape_as_list(value)
  if is_user_shape[value] then
    return { table.unpack(value) }
  end
  return value
end

function Tensor.__index(tensor, key)
  if key == "shape" then
    return shape_for_user(node_of[tensor].shape)
  elseif key == "type" then
    return node_of[tensor].type.name
  end
  sandbox.fail(sandbox.here(), "a tensor has only a shape and a type, not %s; use op.slice to index it", tostring(key))
end

local REFUSED = {
  __eq = "==; use op.equal",
  __lt = "< or >; use op.less",
  __le = "<= or >=; use op.less_equal",
  __mod = "%; use op.mod",
  __idiv = "//; use / and op.floor",
}

for event, advice in pairs(REFUSED) do
  Tensor[event] = function()
    sandbox.fail(sandbox.here(), "a tensor does not take %s", advice)
  end
end

function Tensor.__tostring(tensor)
  return nodes.format(node_of[tensor])
end

return tensors
