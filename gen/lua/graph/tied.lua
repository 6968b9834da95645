-- A tied embedding is a table that one op gathers from, and that a product reads in its own packed order. Both read the
-- packed copy, so that the bundle holds only that. A gather takes few elements, and can afford the strides.

local shapes = require("lib.shapes")
local sort = require("graph.sort")
local util = require("lib.util")

local function long_axes(shape)
  return util.filter(shape, function(extent) return extent ~= 1 end)
end

-- Such a reshape needs no copy, whatever the strides of its input are.
local function only_changes_unit_axes(node)
  return node.name == "reshape" and shapes.same(long_axes(node.inputs[1].shape), long_axes(node.shape))
end

return function(pipeline)
  for _, node in ipairs(sort(pipeline.roots).list) do
    local reader = node.work and node.inputs[1]
    if reader and reader.as_packed then
      node.inputs[1] = reader.as_packed
    elseif reader and only_changes_unit_axes(reader) then
      reader.inputs[1] = reader.inputs[1].as_packed or reader.inputs[1]
    end
  end
end
