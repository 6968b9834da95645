-- Finds the steps before a product that its kernel can apply as it loads its input, such as a batch norm with its
-- activation, or a gate for each channel. Their other operands may vary only by channel and by image.

local groups = require("fusion.groups")
local host = require("host")
local layout = require("graph.layout")
local shapes = require("lib.shapes")
local util = require("lib.util")

local function is_plain_step(member)
  return not member.op.is_costly and not member.is_for_layout
end

-- `place` is that of the channels in the shape `whole`.
local function varies_by_channel(operand, whole, place)
  return not operand.shape.leading and util.all(util.range(#operand.shape), function(own)
    local at, extent = own + #whole - #operand.shape, operand.shape[own]
    return extent == 1 or at == place and extent == whole[at] or at == 1 and place == 2 and #whole > 2
  end)
end

-- Gives the steps' `group`, the `input` that they start from and their `others`, or nil.
return function(grouping, anchor)
  local group, loaded = grouping.group_of[anchor], anchor.inputs[1]
  local place = anchor.op.fusion.channels_to_load and anchor.op.fusion.channels_to_load(anchor)
  local before = place and grouping:has_one_use(loaded) and grouping:map_before(loaded, group)
  if not before or groups.has_quantised(before) or not util.all(before.members, is_plain_step) then
    return nil
  end
  local inputs = groups.input_list(before)
  local others = util.filter(inputs, function(input) return varies_by_channel(input, loaded.shape, place) end)
  local input = util.first(inputs, function(each) return not util.find(others, each) end)
  local fits = #others == #inputs - 1 and input.type == loaded.type and shapes.same(input.shape, loaded.shape)
    and layout.innermost(input) == place
  local further = groups.input_list({ inputs = group.inputs, members = groups.steps_of(group) })
  local has_room = #anchor.inputs + #further + #others <= groups.MAX_INPUTS
    and util.count(util.merged(group.params, before.params)) <= host.max_operands
  return fits and has_room and { group = before, input = input, others = others } or nil
end
