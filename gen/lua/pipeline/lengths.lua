-- Finds whether one plan can serve every length of a pipeline's caches, and whether a run may be cut into pieces.
--
-- A runner then plans as though the caches and the mask filled their capacity, and gives the true sizes only to the
-- kernels' arguments and to the checks. That is right if only nodes that `takes_any_length` have those lengths as
-- extents: such a node reads no further than an argument or a tensor tells it to.

local sizes = require("lib.sizes")
local util = require("lib.util")

local lengths = {}

local function mentions(value, free)
  if sizes.is_symbolic(value) then
    return sizes.mentions(value, free)
  end
  for _, item in next, type(value) == "table" and value or {} do
    if mentions(item, free) then
      return true
    end
  end
  return false
end

local function count_mentions(shape, free)
  return #util.filter(shape, function(extent) return mentions(extent, free) end)
end

-- The set of lengths, and the caches' one growth. Nil if there is other state that a run changes.
local function free_lengths(pipeline, roles)
  local free, growth = {}, nil
  for index, node in ipairs(pipeline.input_nodes) do
    local role = roles[index] or {}
    if role.kind == "recurrent" or role.kind == "cache" and (growth or role.growth) ~= role.growth then
      return nil
    elseif role.kind == "cache" then
      free[node.shape[role.growing_places[1]]], growth = true, role.growth
    elseif role.kind == "mask" then
      free[node.shape[#node.shape]] = true
      if math.type(node.shape[#node.shape]) then
        return nil
      end
    end
  end
  return growth and free, growth
end

local function only_adds_axes(node, free)
  local shape, from = node.shape, node.name == "reshape" and node.inputs[1].shape
  return from and shape[#shape] == from[#from] and free[shape[#shape]] and count_mentions(shape, free) == 1
end

local function takes_any_length(pipeline, graph, roles, free)
  local is_cache_output = {}
  for index, node in ipairs(pipeline.input_nodes) do
    local role = roles[index] or {}
    if count_mentions(node.shape, free) ~= util.bit(role.kind == "cache" or role.kind == "mask") then
      return false
    end
    is_cache_output[role.output or 0] = true
  end
  for number, output in ipairs(pipeline.outputs) do
    if mentions(output.node.shape, free) and not is_cache_output[number] then
      return false
    end
  end
  return util.all(graph.list, function(node)
    local is_touched = mentions({ node.shape, node.options or {}, util.column(node.inputs, "shape") }, free)
    return not is_touched or node.kind == "input" or node.takes_any_length or only_adds_axes(node, free)
  end)
end

-- By each output's number, the place of its new positions, or false if it has none. Nil if one cannot be joined.
local function joined_places(pipeline, roles, growth)
  local places, of_growth = {}, { [growth] = true }
  local function has_plain_positions(shape)
    return not shape.leading and count_mentions(shape, of_growth) == util.bit(util.find(shape, growth))
  end
  for index, node in ipairs(pipeline.input_nodes) do
    local role = roles[index] or {}
    places[role.output or 0] = false
    if not has_plain_positions(node.shape) or role.kind == "kept" and mentions(node.shape, of_growth) then
      return nil
    end
  end
  for number, output in ipairs(pipeline.outputs) do
    if places[number] == nil and not has_plain_positions(output.node.shape) then
      return nil
    elseif places[number] == nil then
      places[number] = util.find(output.node.shape, growth) or false
    end
  end
  return places
end

-- Nil, or the caches' `growth`, the set of `free` lengths, and maybe the outputs' `joined_places`. `known` is the set
-- of the extents that a runner knows before it plans.
function lengths.freedom(pipeline, graph, roles, known)
  local free, growth = free_lengths(pipeline, roles)
  if not free or not (math.type(growth) or known[growth]) or not takes_any_length(pipeline, graph, roles, free) then
    return nil
  end
  local may_be_cut = pipeline.is_causal and not math.type(growth)
  return { growth = growth, free = free, joined_places = may_be_cut and joined_places(pipeline, roles, growth) or nil }
end

return lengths
