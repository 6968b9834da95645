-- Takes the operands of elementwise steps across a reshape or a transpose, in either direction. A crossing leads
-- `from` one shape `to` another, by an `order` of the axes or by the `runs` of lib/shapes.lua.

local layout = require("graph.layout")
local nodes = require("graph.nodes")
local shapes = require("lib.shapes")
local util = require("lib.util")
local views = require("graph.views")

local crossings = {}

-- From a view's input to its result, or `backwards`. Nil for any other node.
function crossings.of(view, backwards)
  if view.kind ~= "view" then
    return nil
  end
  local from, to, order = view.inputs[1].shape, view.shape, layout.axis_order(view)
  if backwards then
    from, to = to, from
    order = order and util.inverse(order)
  end
  local runs = view.name == "reshape" and shapes.runs(from, to)
  return (order or runs) and { view = view, from = from, to = to, order = order, runs = runs } or nil
end

local function new_view(crossing, name, input, options)
  local node = nodes.new({ kind = "view", name = name, inputs = { input }, options = options, type = input.type,
    shape = views[name].shape({ input.shape }, options), label = crossing.view.label, origin = crossing.view.origin })
  node.layout = layout.of(node)
  return node
end

-- Whether its layout tells all about its strides.
local function is_dense(node)
  local source = layout.behind_reorderings(node)
  return source.kind ~= "view" or source.name == "concat"
end

-- An operand must have all the axes of a run, or repeat along all of them.
local function reshaped(crossing, node, own)
  local shape = util.map(crossing.to, function() return 1 end)
  for _, run in ipairs(crossing.runs) do
    if #run.from == 1 and #run.to == 1 then
      shape[run.to[1]] = own[run.from[1]]
    elseif util.any(run.from, function(place) return own[place] ~= 1 end) then
      local is_whole = util.all(run.from, function(place) return own[place] == crossing.from[place] end)
      if not is_whole or #run.from > 1 and not is_dense(node) then
        return nil
      end
      for _, place in ipairs(run.to) do
        shape[place] = crossing.to[place]
      end
    end
  end
  local view = new_view(crossing, "reshape", node, { shape = shape })
  return not view.copied_as and view or nil
end

local function across(crossing, node)
  local own = shapes.copy(node.shape)
  while #own < #crossing.from do
    table.insert(own, 1, 1)
  end
  if own.leading then
    return nil
  elseif crossing.runs then
    return reshaped(crossing, node, own)
  elseif #own > #node.shape then
    node = new_view(crossing, "reshape", node, { shape = own })
  end
  return new_view(crossing, "transpose", node,
    { axes = util.map(crossing.order, function(place) return place - 1 end) })
end

-- The view of a node that broadcasts to the last crossing's shape as the node does to the first one's. Nil if that
-- would take a copy.
function crossings.take(list, node)
  for _, crossing in ipairs(list) do
    node = node and across(crossing, node)
  end
  return node
end

return crossings
