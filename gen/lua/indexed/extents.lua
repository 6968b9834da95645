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
  ["/"] = function(a, b) return a // b end,
  ["%"] = function(a, b) return a % b end,
}

local extents = {}

-- `marks` has the operator before each part.
local function evaluate_chain(parts, marks, named)
  local is_negation = parts[1] == "" and marks[2] == "-"
  local result = is_negation and 0 or extents.evaluate(parts[1], named)
  if not result then
    return nil
  end
  for index = 2, #parts do
    local operand = extents.evaluate(parts[index], named)
    local divides = marks[index] == "/" or marks[index] == "%"
    if not operand or (divides and operand == 0) then
      return nil
    end
    result = OPERATIONS[marks[index]](result, operand)
  end
  return result
end

local function evaluate_min_or_max(name, arguments, named)
  if #arguments ~= 2 then
    return nil
  end
  local first, second = extents.evaluate(arguments[1], named), extents.evaluate(arguments[2], named)
  if first and second then
    return sizes[name](first, second)
  end
  return nil
end

-- The size that the text stands for, given the `named` ones. Nil if it is no size.
function extents.evaluate(text, named)
  for _, marks in ipairs({ "+%-", "*/%%" }) do
    local parts, before = expression.split(text, marks)
    if #parts > 1 then
      return evaluate_chain(parts, before, named)
    end
  end
  local name, inside = text:match("^%s*(%l*)%s*%((.*)%)%s*$")
  if name == "min" or name == "max" then
    return evaluate_min_or_max(name, expression.split(inside, ","), named)
  elseif name == "" then
    return extents.evaluate(inside, named)
  elseif #text <= 10 and text:find("^%d+$") then
    return math.tointeger(tonumber(text))
  end
  return named[text]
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
