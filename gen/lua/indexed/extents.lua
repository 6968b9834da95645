-- Reads a list of coordinates and their extents, such as "y < h / 2, x < w".

local expression = require("lib.expression")
local operands = require("manifest.operands")
local sizes = require("lib.sizes")
local util = require("lib.util")

local MAX_AXES = 6

local OPERATIONS = {
  ["+"] = function(a, b) return a + b end,
  ["-"] = function(a, b) return a - b end,
  ["*"] = function(a, b) return a * b end,
  ["/"] = function(a, b) return b ~= 0 and a // b or nil end,
  ["%"] = function(a, b) return b ~= 0 and a % b or nil end,
}

local extents = {}

-- The size that the text stands for, given the `named` ones. Nil if it is no size.
function extents.evaluate(text, named)
  for _, marks in ipairs({ "+%-", "*/%%" }) do
    local parts, before = expression.split(text, marks)
    if #parts > 1 then
      local result = parts[1] == "" and before[2] == "-" and 0 or extents.evaluate(parts[1], named)
      for index = 2, #parts do
        local operand = result and extents.evaluate(parts[index], named)
        result = operand and OPERATIONS[before[index]](result, operand)
      end
      return result
    end
  end
  local name, inside = text:match("^%s*(%l*)%s*%((.*)%)%s*$")
  if name == "min" or name == "max" then
    local pair = util.map(expression.split(inside, ","), function(part)
      return extents.evaluate(part, named) or false
    end)
    return #pair == 2 and pair[1] and pair[2] and sizes[name](pair[1], pair[2]) or nil
  end
  return name == "" and extents.evaluate(inside, named) or named[text]
    or #text <= 10 and text:find("^%d+$") and math.tointeger(tonumber(text)) or nil
end

-- Each has a `label` and the text of its `extent`.
function extents.read(entry, key, scope)
  local text = entry:string(key)
  local list = text:find("%S") and expression.split(entry:expression("f(" .. text .. ")"):sub(3, -2), ",") or {}
  if #list > MAX_AXES then
    entry:fail(text, "%s has %d coordinates; the limit is %d", key, #list, MAX_AXES)
  end
  return util.map(list, function(item)
    local label, extent = item:match("^([^%s<]+)%s*<%s*(.+)$")
    if not label then
      entry:fail(text, '%q should be a coordinate and its extent, as in "y < h"', item:sub(1, 80))
    end
    operands.claim(entry, label, text, scope)
    return { label = label, extent = extent }
  end)
end

extents.MAX_AXES = MAX_AXES

return extents
