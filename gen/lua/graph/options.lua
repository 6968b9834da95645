-- Reads the table of options that ends a call in a pipeline's body.

local shapes = require("lib.shapes")
local sizes = require("lib.sizes")
local tensors = require("graph.tensors")
local util = require("lib.util")

local MAX_LIST = 16

-- A lone item counts as a list of one. `read_item` gives nil for one that does not fit.
local function read_list(row, value, read_item, what)
  if not util.is_plain_table(value) then
    value = { value }
  end
  local items = util.map(value, read_item)
  if #items > MAX_LIST or #items ~= #value or #items ~= util.count(value) then
    shapes.fail("%s takes %s", row.name, what)
  end
  return items
end

local function number_or_size(value)
  if math.type(value) or sizes.is_symbolic(value) then
    return value
  end
  return nil
end

local function whole_number(value)
  return math.type(value) and math.tointeger(value)
end

local function word_of(value)
  return type(value) == "string" and value:lower()
end

local readers = {}

function readers.flag(row, value)
  if type(value) ~= "boolean" and value ~= 0 and value ~= 1 then
    shapes.fail("%s takes true or false", row.name)
  end
  return value == true or value == 1
end

function readers.word(row, value)
  if not util.find(row.words, word_of(value)) then
    shapes.fail("%s takes %s", row.name, table.concat(row.words, " or "))
  end
  return word_of(value)
end

function readers.axes(row, value)
  local word = word_of(value)
  if word == "all" or word == "none" then
    return word
  end
  return read_list(row, value, whole_number, 'whole numbers, "all" or "none"')
end

function readers.sizes(row, value)
  return read_list(row, value, sizes.from, ("a list of whole numbers or sizes, %d at most"):format(MAX_LIST))
end

function readers.size(row, value)
  local checked = sizes.from(value)
  if not checked then
    shapes.fail("%s takes a whole number or a size", row.name)
  end
  return checked
end

function readers.number(row, value)
  if not math.type(value) then
    shapes.fail("%s takes a plain number", row.name)
  end
  return value
end

function readers.element(row, value)
  if type(value) == "boolean" then
    return util.bit(value)
  end
  local checked = number_or_size(value)
  if not checked then
    shapes.fail("%s takes a number", row.name)
  end
  return checked
end

function readers.ratio(row, value)
  if util.is_plain_table(value) then
    return read_list(row, value, number_or_size, "numbers")
  end
  return readers.element(row, value)
end

-- The items with no name, as the value of an op's first option.
local function unnamed_value(given, row)
  if row.kind == "size" and #given == 1 then
    return given[1]
  end
  return { table.unpack(given, 1, math.min(#given, MAX_LIST + 1)) }
end

-- `rows` are the op's options, and `others` the further names that the caller reads itself. Returns the options.
return function(given, rows, others)
  given = tensors.shape_as_list(given)
  if not util.is_plain_table(given) then
    shapes.fail("it got an operand too many; options go in a table, as in { name = value }")
  end
  local has_unnamed = #given > 0 and rows[1] and given[rows[1].name] == nil
  local options, names = {}, {}
  for index, row in ipairs(rows) do
    local value = tensors.shape_as_list(given[row.name])
    if index == 1 and has_unnamed then
      value = unnamed_value(given, row)
    elseif value == nil then
      value = row.usual
    end
    if value ~= nil then
      options[row.name] = readers[row.kind](row, value)
    end
    names[index] = row.name
  end
  names = util.joined(names, others)
  for _, key in ipairs(util.sorted_keys(given)) do
    local is_unnamed = has_unnamed and math.type(key) and key >= 1 and key <= #given
    if not is_unnamed and not util.find(names, key) then
      shapes.fail("there is no option %q; it has %s", tostring(key), table.concat(names, ", "))
    end
  end
  return options
end
