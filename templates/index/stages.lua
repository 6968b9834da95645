-- Facts about a kernel's stages, as gen/lua/fusion/lower.lua leaves them.

local util = require("lib.util")

-- Kernels know a border by its place here.
local stages = { BORDERS = { "constant", "replicate", "reflect", "symmetric", "wrap" } }

local MOST_UNROLLED = 49

function stages.is_unrolled(stage)
  local count = 1
  for _, extent in ipairs(stage.across) do
    count = count * (math.type(extent) and math.min(extent, MOST_UNROLLED + 1) or math.huge)
  end
  return count <= MOST_UNROLLED
end

function stages.has_loops(stage)
  local found = stage.kind == "formula" and not stages.is_unrolled(stage)
  for _, operand in ipairs(stage.operands) do
    found = found or stages.has_loops(operand)
  end
  return found
end

-- The places of the axes that a kernel loops over, outermost first.
function stages.loop_places(stage)
  local places = {}
  for place = 1, #stage.extents do
    places[#places + 1] = place ~= stage.channel and place or nil
  end
  return places
end

-- The place of the axis that rows run along, or 0.
function stages.inner_place(stage)
  return table.remove(stages.loop_places(stage)) or 0
end

function stages.is_computed(stage)
  return stage.kind ~= "memory" and stage.kind ~= "count"
end

-- Whether a stage gets an operand a pixel at a time.
function stages.takes_pixels(stage, operand)
  return stages.is_computed(operand) and operand.channel == stage.channel
end

-- The root, and below it each stage whose pixels the last one takes, down to a formula.
local function chain_of(root)
  if root.kind ~= "formula" then
    for _, operand in ipairs(root.operands) do
      if root.order or stages.takes_pixels(root, operand) then
        return util.joined({ root }, chain_of(operand))
      end
    end
  end
  return { root }
end

-- The coordinates in the operand of a stage that has an `order`.
function stages.unordered(stage, at)
  local before = {}
  for place, from in ipairs(stage.order) do
    before[from] = at[place]
  end
  return before
end

-- The coordinates in a stage of the root's chain.
function stages.descend(root, target, at)
  for _, stage in ipairs(chain_of(root)) do
    if stage == target then
      break
    end
    at = stage.order and stages.unordered(stage, at) or util.map(at, function(each, place)
      return stage.before and ("(%s - (int)%s)"):format(each, stage.before[place]) or each
    end)
  end
  return at
end

function stages.pads(root)
  return util.map(chain_of(root), function(stage) return stage.kind == "pad" and stage or nil end)
end

-- The last pad, if its border is a constant.
function stages.margin(root)
  local pad = stages.pads(root)[1]
  return pad and pad.mode == 0 and pad
end

function stages.has_line(stage, device)
  if not stage.line or not stage.line[device] or stage.line.along ~= stages.inner_place(stage) then
    return false
  end
  local first = stage.operands[1]
  return not stages.is_computed(first) or stages.takes_pixels(stage, first)
end

-- The last stage of the root's chain, if its rows are the root's.
function stages.along_rows(root)
  local chain, place = chain_of(root), stages.inner_place(root)
  for _, stage in ipairs(chain) do
    place = stage.order and stage.order[place] or place
  end
  local last = chain[#chain]
  return place > 0 and stages.inner_place(last) == place and last
end

-- The formula whose line runs along the root's rows, if there is one.
function stages.lined(root, device)
  local stage = stages.along_rows(root)
  return stage and stages.has_line(stage, device) and stage
end

return stages
