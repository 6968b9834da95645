-- Reads the table of options that ends a call in a pipeline's body.

local nodes = require("pipeline.nodes")
local shapes = require("lib.shapes")
local sizes = require("lib.sizes")
local util = require("lib.util")

local MAX_LIST = 16

local function is_list(value)
  return type(value) == "table" and not nodes.of(value) and not sizes.is_symbolic(value)
end

local function read_list(row, value, read_item, what)
  local list = is_list(value) and value or { value }
  local items = util.map(list, read_item)
  if #items ~= #list or #items > MAX_LIST or #util.sorted_keys(list) ~= #items then
    shapes.fail("%s takes %s", row.name, what)
  end
  return items
end

local function number_or_size(value)
  return (math.type(value) or sizes.is_symbolic(value)) and value or nil
end

local readers = {}

function readers.flag(row, value)
  return (value == true or value == 1) or value ~= false and value ~= 0
    and shapes.fail("%s takes true or false", row.name)
end

function readers.word(row, value)
  local word = type(value) == "string" and value:lower()
  return util.find(row.words, word) and word or shapes.fail("%s takes %s", row.name, table.concat(row.words, " or "))
end

function readers.axes(row, value)
  local word = type(value) == "string" and value:lower()
  return (word == "all" or word == "none") and word or read_list(row, value, function(axis)
    return math.type(axis) and math.tointeger(axis) or nil
  end, 'whole numbers, "all" or "none"')
end

function readers.sizes(row, value)
  return read_list(row, value, sizes.from, ("a list of whole numbers or sizes, %d at most"):format(MAX_LIST))
end

function readers.size(row, value)
  return sizes.from(value) or shapes.fail("%s takes a whole number or a size", row.name)
end

function readers.number(row, value)
  return math.type(value) and value or shapes.fail("%s takes a plain number", row.name)
end

function readers.ratio(row, value)
  return is_list(value) and read_list(row, value, number_or_size, "numbers") or readers.element(row, value)
end

function readers.element(row, value)
  return type(value) == "boolean" and (value and 1 or 0) or number_or_size(value)
    or shapes.fail("%s takes a number", row.name)
end

-- `rows` are the op's options, and `others` the further names that the caller reads itself. Returns the options.
return function(given, rows, others)
  if not is_list(given) then
    shapes.fail("it got an operand too many; options go in a table, as in { name = value }")
  end
  local options, names = {}, {}
  for index, row in ipairs(rows) do
    local value = rawget(given, row.name)
    if index == 1 and value == nil and #given > 0 then
      value = row.kind == "size" and #given == 1 and given[1]
        or { table.unpack(given, 1, math.min(#given, MAX_LIST + 1)) }
    end
    value = value == nil and row.usual or value
    names[index] = row.name
    if value ~= nil then
      options[row.name] = readers[row.kind](row, value)
    end
  end
  names = util.joined(names, others)
  for _, key in ipairs(util.sorted_keys(given)) do
    local is_unnamed = math.type(key) and key >= 1 and key <= #given and rows[1] and rawget(given, rows[1].name) == nil
    if not is_unnamed and not util.find(names, key) then
      shapes.fail("there is no option %q; it has %s", tostring(key), table.concat(names, ", "))
    end
  end
  return options
end
