-- What the image ops share.

local BORDERS = require("index.stages").BORDERS
local types = require("types")
local util = require("lib.util")

local FEW_CHANNELS, MANY_CHANNELS = 4, 8

local images = {
  TYPES = { types.u8, types.f16, types.f32 },
  LAYOUT = { name = "layout", kind = "word", words = { "hwc", "chw" }, usual = "hwc", is_static = true,
    help = "whether channels come last or before the rows" },
}

function images.border(usual)
  return { name = "border", kind = "word", words = BORDERS, usual = usual,
    help = "what lies outside the image" }
end

function images.border_value()
  return { { label = "value", usual = 0, help = "the value of a constant border" } }
end

-- For a formula whose `with` has the border and its value.
images.HAS_BORDER = { border = { mode = "border", value = "value" } }

-- An op's forms, given the inputs after the image.
function images.forms(...)
  local others = { ... }
  return function(fixed)
    local function form(axes, channels)
      return util.merged(util.joined({ "image[" .. axes .. "]" }, others), { channels = channels })
    end
    if fixed.layout == "chw" then
      return { form("h, w"), form("..., c, h, w") }
    end
    return { form("..., h, w, 3", 3), form("..., h, w, 4", 4), form("h, w"), form("..., h, w, c") }
  end
end

local Picture = {}
Picture.__index = Picture

-- The arguments in the image's order. `channel` stands for the channel, if the kernel has one.
function Picture:order(y, x, channel)
  if not self.channels then
    return { y, x }
  elseif self.is_planar then
    return { channel, y, x }
  end
  return { y, x, channel }
end

function Picture:input()
  return ("image[%s]"):format(table.concat(self:order("h", "w", self.channels), ", "))
end

function Picture:over(height, width)
  return table.concat(self:order("y < " .. height, "x < " .. width, self.channels and "k < " .. self.channels), ", ")
end

function Picture:read(y, x)
  return ("image(%s)"):format(table.concat(self:order(y, x, "k"), ", "))
end

-- A formula's line along the image's rows. With many channels, a kernel's rows run along those instead.
function Picture:line(fields)
  return util.merged(fields, { along = util.find(self:order("y", "x", "k"), "x") })
end

-- Where the channels count as a batch, another input needs an axis for them, before its last `rank`.
function Picture:beside(node, rank)
  if not self.has_planes then
    return node
  end
  local widened = self.kit:view("windows", node, { axis = -1, size = 1 })
  return self.kit:view("move_axis", widened, { from = -1, to = -1 - rank })
end

function Picture:restore(node)
  if self.is_moved then
    node = self.kit:view("move_axis", node, { from = -3, to = -1 })
  elseif self.is_stored_as_pixels then
    node = self.kit:view("move_axis", node, { from = -1, to = -3 })
    node.stays_a_view = true
  end
  return node
end

-- The rounding of an op's output.
function Picture:output(type)
  type = type or self.node.type
  return { output = type.name, round = type.class == "integer" and "half-even" or nil }
end

-- A kernel computes a few channels at once, if their number is known. Many interleaved ones are its innermost loop,
-- unless it takes `only_few`. Any others count as a batch of planes.
function images.picture(kit, node, layout, only_few)
  local picture = setmetatable({ kit = kit, node = node, is_planar = layout == "chw" }, Picture)
  local count
  if #node.shape == 2 and (picture.is_planar or not node.shape.leading) then
    picture.h, picture.w = table.unpack(node.shape)
    picture.has_planes = node.shape.leading ~= nil
    return picture
  elseif picture.is_planar then
    count, picture.h, picture.w = kit:axes(node, 3, "an image [..., c, h, w] or [h, w]")
  else
    picture.h, picture.w, count = kit:axes(node, 3, "an image [..., h, w, c] or [h, w]")
  end
  local are_few = math.type(count) and count >= 1 and count <= FEW_CHANNELS
  local are_many = math.type(count) and count >= MANY_CHANNELS and not only_few
  if picture.is_planar and are_many and node.layout and node.layout[#node.layout] == #node.shape - 2 then
    node = kit:view("move_axis", node, { from = -3, to = -1 })
    picture.is_planar, picture.is_stored_as_pixels = false, true
  end
  if are_few or (are_many and not picture.is_planar) then
    picture.channels = count
  end
  picture.has_many = picture.channels and not are_few
  picture.has_planes, picture.is_moved = not picture.channels, not picture.channels and not picture.is_planar
  picture.node = picture.is_moved and kit:view("move_axis", node, { from = -1, to = -3 }) or node
  return picture
end

return images
