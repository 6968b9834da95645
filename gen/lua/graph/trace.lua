-- What the calls of one pipeline's body add to: its nodes, and the `checks` on its sizes. It has the `origin` of the
-- present call, and the `prefix` of that call's labels.

local layout = require("graph.layout")
local nodes = require("graph.nodes")
local shapes = require("lib.shapes")
local sizes = require("lib.sizes")

local Trace = {}
Trace.__index = Trace

-- Takes a node, or the fields of a new one.
function Trace:add(node)
  if not nodes.is_node(node) then
    nodes.new(node)
  end
  node.origin, node.layout = self.origin, layout.of(node)
  if node.label then
    node.label = self.prefix .. node.label
  end
  if node.kind ~= "constant" then
    node.owner = self
  end
  return node
end

function Trace:owns(node)
  return node.owner == nil or node.owner == self
end

-- The size must not be negative. If only a plan can tell, its message lists the sizes.
function Trace:require(size, message)
  if math.type(size) and size < 0 then
    shapes.fail("%s", message)
  elseif not sizes.is_at_most(0, size) then
    table.insert(self.checks, { size = size, message = message })
  end
end

return function(origin)
  return setmetatable({ origin = origin, prefix = "", checks = {} }, Trace)
end
