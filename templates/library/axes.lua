-- What the ops that work along one axis share.

local shapes = require("lib.shapes")

local axes = {}

function axes.option(usual)
  return { name = "axis", kind = "axis", usual = usual, help = "a negative one counts from the end" }
end

-- Such as "x[x0, x1]".
function axes.format(label, rank)
  local names = {}
  for axis = 1, rank do
    names[axis] = label .. axis - 1
  end
  return ("%s[%s]"):format(label, table.concat(names, ", "))
end

-- An op's forms for one input. The last axis needs no rank.
function axes.forms()
  local forms = { { "x[..., n]", axis = -1 } }
  for rank = 1, 6 do
    for axis = 0, rank - 1 do
      forms[#forms + 1] = { axes.format("x", rank), axis = axis, other_axis = axis - rank }
    end
  end
  return forms
end

function axes.place(node, axis)
  local place = shapes.place(node.shape, axis)
  if not place then
    shapes.fail("axis %d of %s is not known; state the axes of the pipeline's inputs", axis,
      shapes.format_tensor(node))
  end
  return place
end

-- Calls `make` on a view that has the axis last, and moves that axis of its results back.
function axes.along(kit, node, axis, make)
  local from = axes.place(node, axis) - #node.shape - 1
  local results = { make(from == -1 and node or kit:view("move_axis", node, { from = from, to = -1 })) }
  for index, result in ipairs(from == -1 and {} or results) do
    results[index] = kit:view("move_axis", result, { from = -1, to = from })
  end
  return table.unpack(results)
end

return axes
