-- The nodes of a traced pipeline, and the values by which a body knows them.
--
--   kind     "input", "constant", "scalar", "view", "op", or "sibling" for an op's further result
--   inputs   nodes
--   type     of its result, and its `shape`, as lib/shapes.lua has them
--   label    for messages and traces, with the `origin` of the call that made it
--   storage  how its result lies in memory, as pipeline/storage.lua says
--   serial   its place in the order of tracing
--
-- A constant has `bytes`; or a `file` with an `offset` and a `size`; or another as its `source`, with the `extents` and
-- `strides` at which it takes that one's elements. A scalar has `bits`, a `size` or a `param`.
-- A view has a `name` and `options`. An op has its `op`, `signature`, `options` and `params`, which are scalars,
-- and maybe a `quant`. A node that no tensor goes into `is_scalar`.

local host = require("host")
local sandbox = require("sandbox")
local shapes = require("lib.shapes")
local util = require("lib.util")

local MAX_LABEL = 256

local nodes = {}

-- The operators are the tracer's to add.
nodes.Value = { is_tensor = true }

local serial = 0
local node_of = setmetatable({}, { __mode = "k" })

function nodes.new(fields)
  serial = serial + 1
  fields.serial, fields.inputs = serial, fields.inputs or {}
  return fields
end

function nodes.value(node)
  local value = setmetatable({}, nodes.Value)
  node_of[value] = node
  return value
end

-- Nil for anything that is not a value.
function nodes.of(value)
  return node_of[value]
end

function nodes.spell(node)
  local text = ("%s %s"):format(node.type.name, shapes.spell(node.shape))
  return node.file and ("%q of %s is %s"):format(node.label, node.file, text) or text
end

-- Labels and the names of outputs go into messages, JSON and graphs.
function nodes.is_label(text)
  return type(text) == "string" and #text <= MAX_LABEL and #text > 0 and utf8.len(text) and not text:find("%c")
end

nodes.LABEL_RULE = ("UTF-8 text on one line, of 1 to %d bytes"):format(MAX_LABEL)

local function shape_for_user(shape)
  local known = shape.leading and {} or shapes.copy(shape)
  local function fail(format, ...)
    sandbox.fail(sandbox.here(), format .. "; the shape is %s", ..., shapes.spell(shape))
  end
  return setmetatable(known, {
    __index = function(_, index)
      local found = math.type(index) == "integer" and index < 0 and shape[#shape + 1 + index]
      if not found and (shape.leading or index ~= #shape + 1) then
        fail(shape.leading and "axis %s is not known until a plan is made"
          or "there is no axis %s: they count from 1, or from -1 at the end", tostring(index))
      end
      return found or nil
    end,
    __len = function()
      return shape.leading and fail("the %s is not known until a plan is made", "rank") or #shape
    end,
    __tostring = function()
      return shapes.spell(shape)
    end,
  })
end

function nodes.Value.__index(value, key)
  local node = node_of[value]
  return key == "shape" and shape_for_user(node.shape) or key == "type" and node.type.name
    or sandbox.fail(sandbox.here(), "a tensor has only a shape and a type, not %s; use op.slice to index it",
      tostring(key))
end

for event, advice in pairs({ __eq = "==; use op.equal", __lt = "< or >; use op.less",
  __le = "<= or >=; use op.less_equal", __mod = "%; declare an op of your own", __idiv = "//; use / and op.floor" }) do
  nodes.Value[event] = function()
    sandbox.fail(sandbox.here(), "a tensor does not take %s", advice)
  end
end

function nodes.Value.__tostring(value)
  return nodes.spell(node_of[value])
end

local function flatten(list, shape, depth, add)
  if type(list) ~= "table" or getmetatable(list) then
    return depth > #shape and add(list) or shapes.fail("a constant's lists must be equally deep")
  elseif #list ~= shape[depth] or #util.sorted_keys(list) ~= #list then
    shapes.fail("a constant's lists must hold only numbers or lists, and be equally long")
  end
  for _, item in ipairs(list) do
    flatten(item, shape, depth + 1, add)
  end
end

function nodes.bits(number, type)
  number = number == true and 1 or number == false and 0 or number
  if not math.type(number) then
    shapes.fail("a %s is no number", _G.type(number))
  elseif type.code then
    shapes.fail("a number cannot stand for %s, which has a step; use a float type", type.name)
  end
  return host.scalar_bits(number, type.id) or shapes.fail("%s cannot hold %s; cast the tensor first", type.name, number)
end

-- From a number, or from nested lists of them.
function nodes.constant(list, type)
  local shape, parts, inner = {}, {}, list
  while _G.type(inner) == "table" and not getmetatable(inner) do
    if #shape == host.max_rank then
      shapes.fail("a constant has %d axes at most", host.max_rank)
    end
    shape[#shape + 1], inner = #inner, inner[1]
  end
  flatten(list, shape, 1, function(number)
    parts[#parts + 1] = string.pack("<i8", nodes.bits(number, type)):sub(1, type.size)
    return true
  end)
  return nodes.new({ kind = "constant", type = type, shape = shape, bytes = table.concat(parts), label = "constant" })
end

return nodes
