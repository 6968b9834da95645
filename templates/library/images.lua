-- What the image ops share.

local types = require("types")
local util = require("lib.util")

local images = {
  TYPES = { types.u8, types.f16, types.f32 },
  LAYOUT = { name = "layout", kind = "word", words = { "hwc", "chw" }, usual = "hwc", is_static = true,
    help = "whether channels come last or before the rows" },
}

function images.border(usual)
  return { name = "border", kind = "word", words = { "constant", "replicate", "reflect", "symmetric", "wrap" },
    usual = usual, help = "what lies outside the image" }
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
    return fixed.layout == "chw" and { form("h, w"), form("..., c, h, w") }
      or { form("..., h, w, 3", 3), form("..., h, w, 4", 4), form("h, w"), form("..., h, w, c") }
  end
end

local Picture = {}
Picture.__index = Picture

-- The arguments in the image's order. `channel` stands for the channel, if the kernel has one.
function Picture:order(y, x, channel)
  return not self.channels and { y, x } or self.is_planar and { channel, y, x } or { y, x, channel }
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

-- Where the channels count as a batch, another input needs an axis for them, before its last `rank`.
function Picture:beside(node, rank)
  if not self.has_planes then
    return node
  end
  return self.kit:view("move_axis", self.kit:view("windows", node, { axis = -1, size = 1 }), { from = -1, to = -1 - rank })
end

function Picture:restore(node)
  return self.is_moved and self.kit:view("move_axis", node, { from = -3, to = -1 }) or node
end

-- The rounding of an op's output.
function Picture:output(type)
  type = type or self.node.type
  return { output = type.name, round = type.class == "integer" and "half-even" or nil }
end

-- A kernel computes up to four channels at once, if their number is known. Any others count as a batch of planes.
function images.picture(kit, node, layout)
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
  picture.channels = math.type(count) and count >= 1 and count <= 4 and count or nil
  picture.has_planes, picture.is_moved = not picture.channels, not picture.channels and not picture.is_planar
  picture.node = picture.is_moved and kit:view("move_axis", node, { from = -1, to = -3 }) or node
  return picture
end

return images
