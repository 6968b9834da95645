-- The sizes that a runner takes from a run's tensors. Such an atom has the `root` that holds its node, an `index`, and
-- the trace that is its `owner`.

local polynomials = require("lib.polynomials")
local shapes = require("lib.shapes")
local types = require("types")

local data_sizes = {}

local function atom(trace, node, fields)
  fields.root, fields.owner, fields.operands = { node = node }, trace, {}
  return polynomials.atom(("%s %d %d"):format(fields.kind, node.serial, fields.index), fields)
end

-- An element of a tensor, by its row-major index.
function data_sizes.read(trace, node, index, label)
  local count = not node.shape.leading and shapes.count(node.shape)
  if node.type.class ~= "integer" and node.type ~= types.bool or not math.type(count) then
    shapes.fail("a size is read from integers or bools of a fixed shape, not from %s", shapes.format_tensor(node))
  elseif not math.type(index) or index < 0 or index >= count then
    shapes.fail("%s has no element %s", shapes.format_tensor(node), tostring(index))
  end
  local size = atom(trace, node, { kind = "read", index = index, label = trace.prefix .. label,
    low = node.type.signed and -math.huge or 0.0, high = node.type == types.bool and 1.0 or math.huge })
  table.insert(trace.roots, polynomials.lone_atom(size).root)
  return size
end

-- An extent of a loop's carried value or result.
function data_sizes.extent(trace, node, place)
  return atom(trace, node, { kind = "extent", index = place - 1, label = "extent", low = 0.0, high = math.huge })
end

return data_sizes
