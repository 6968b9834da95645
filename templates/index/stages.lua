-- Facts about a kernel's stages, as gen/lua/indexed/lower.lua leaves them.

local stages = {}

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
  for _, operand in ipairs(stage.operands or {}) do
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

return stages
