-- What the kernels that take runs of the root's rows share.

local stages = require("index.stages")
local util = require("lib.util")

local SIMD_BATCH_LENGTH = 512

return function(h, program)
  local family, root = program.family, program.family.root
  if not h.lined then
    h.line_length = SIMD_BATCH_LENGTH
  elseif program.on_cpu then
    h.line_length = h.lined.line.length or program.traits.lanes
  else
    h.line_length = program.traits.lanes
  end

  -- Declares `run`, the root's outer coordinates and the scope of a `unit`.
  function h.locate_run()
    local at, places = h.coordinates(root), stages.loop_places(root)
    local names = util.map(places, function(place) return at[place] end)
    names[math.max(#names, 1)] = "run"
    h.include("index/unit.cl", { names = names, operands = program.operands, family = family,
      extents = util.map(places, function(place) return root.extents[place] end) })
  end

  function h.output_at(x, channel)
    local at = util.merged(h.coordinates(root), { [stages.inner_place(root)] = x, [root.channel or 0] = channel })
    return h.place("out", family.outputs[1], at)
  end

  function h.write_pixels(from, to, is_inside)
    h.include("index/write.cl", { root = root, from = from, to = to, is_inside = is_inside })
  end

  function h.fill_own_line(first, count)
    h.include("index/own_line.cl", { root = root, first = first, count = count })
  end

  -- The condition under which the root's pixels from `first` to `last` all lie in its margin.
  function h.in_margin(first, last)
    local pad, inner = stages.margin(root), stages.inner_place(root)
    local function within_pad(x)
      return stages.descend(root, pad.operands[1], util.merged(h.coordinates(root), { [inner] = "(" .. x .. ")" }))
    end
    local low, high = within_pad(first), within_pad(last)
    local tests = util.map(stages.loop_places(pad), function(place)
      return ("%s < 0 || %s >= (int)%s"):format(high[place], low[place], pad.operands[1].extents[place])
    end)
    return "(" .. (#tests > 0 and table.concat(tests, " || ") or "false") .. ")"
  end
end
