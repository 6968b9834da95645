-- What the calls of one pipeline's body add to: its nodes, and the `checks` on its sizes. It has the `origin` of the
-- present call, and the `prefix` of that call's labels. Each of its `roots` has a `node` that a size may come from.
-- It `allows_f16` while it is in a pipeline that has `f16_arithmetic`.
--
-- That of a loop's body has the `outer` one, and `inputs`, each with its `source` there.

local layout = require("graph.layout")
local nodes = require("graph.nodes")
local polynomials = require("lib.polynomials")
local shapes = require("lib.shapes")
local sizes = require("lib.sizes")
local types = require("types")
local util = require("lib.util")

local Trace = {}
Trace.__index = Trace

-- Takes a node, or the fields of a new one.
function Trace:add(node)
  if not nodes.is_node(node) then
    nodes.new(node)
  end
  node.origin, node.layout = self.origin, layout.of(node)
  if self.allows_f16 and node.op and node.op.has_f16_arithmetic then
    node.allows_f16 = node.inputs[1].type == types.f16 and not (node.op.needs_f32_sums and node.op.needs_f32_sums(node))
  end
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

function Trace:add_input(source)
  local node = self:add({ kind = "input", type = source.type, shape = shapes.copy(source.shape), source = source })
  node.layout = source.layout
  table.insert(self.inputs, node)
  return node
end

-- The node by which this body knows one of its own or of an enclosing body. Nil for any other.
function Trace:adopt(node)
  if self:owns(node) then
    return node
  end
  local outer = self.outer and self.outer:adopt(node)
  if not outer or outer.is_scalar then
    return outer
  end
  self.adopted[outer] = self.adopted[outer] or self:add_input(outer)
  return self.adopted[outer]
end

-- Whether the size may change from one of a loop's trips to the next.
function Trace:varies(size)
  local trip = polynomials.lone_atom(self.pipeline.trip)
  return sizes.has_atom(size, function(atom) return atom.owner == self or atom == trip end)
end

-- Gives its pipeline the `trace`, and the `roots` of all that a run may compute.
function Trace:finish()
  self.pipeline.trace, self.pipeline.roots = self, util.joined(self.pipeline.outputs, self.roots)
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
  return setmetatable({ origin = origin, prefix = "", checks = {}, roots = {}, inputs = {}, adopted = {} }, Trace)
end
