-- The nodes of a traced pipeline.
--
--   kind    "input", "constant", "scalar", "view" or "op"; "extra" for an op's extra output; "fault" for the record
--           in which a kernel reports bad data; or a "loop", whose extras are each a "loop_result"
--   inputs  nodes
--   type    of its result, and its `shape`, as lib/shapes.lua has them
--   label   for messages and traces, with the `origin` of the call that made it
--   layout  how its result lies in memory, as graph/layout.lua says
--   serial  its place in the order of tracing
--
-- A constant has `bytes`, or a `file` with an `offset` and a `size`. The file is a path; for weights that were packed,
-- it is a table of the `path`, the `offset` and the arrangement in which they are read. A scalar has `bits`, which are
-- compiled in unless it `is_argument`; a `param`; or a `size` that may be one that `is_real`. A view has a `name` and
-- `options`, and may show its input as it is `after` an op has written into it. An op has its `op`, `signature`,
-- `options` and `params`, which are scalars, and maybe a `quant` and `extras`.
-- One that `writes_inputs` takes no steps. A node that no tensor goes into `is_scalar`. pipeline/lengths.lua says what
-- it means that a node `takes_any_length`.

local host = require("host")
local shapes = require("lib.shapes")
local util = require("lib.util")

local MAX_LABEL = 256

local nodes = { LABEL_RULE = ("UTF-8 text on one line, of 1 to %d bytes"):format(MAX_LABEL) }

local serial = 0

function nodes.new(fields)
  serial = serial + 1
  fields.serial, fields.inputs = serial, fields.inputs or {}
  return fields
end

function nodes.is_node(value)
  return type(value) == "table" and rawget(value, "serial") ~= nil
end

function nodes.is_scalar(value)
  return nodes.is_node(value) and value.is_scalar
end

-- The name of a view or of a built-in op. Nil for any other node.
function nodes.built_in_name(node)
  if node.kind == "view" then
    return node.name
  elseif node.kind == "op" and node.op.is_built_in then
    return node.op.name
  end
  return nil
end

function nodes.format(node)
  if node.file then
    return ("%q of %s is %s"):format(node.label, node.file, shapes.format_tensor(node))
  end
  return shapes.format_tensor(node)
end

-- Labels and the names of outputs go into messages, JSON and graphs.
function nodes.is_label(text)
  return type(text) == "string" and #text <= MAX_LABEL and #text > 0 and utf8.len(text) and not text:find("%c")
end

-- A number or a boolean, as an element of a type.
function nodes.bits(number, element)
  if type(number) == "boolean" then
    number = util.bit(number)
  end
  if not math.type(number) then
    shapes.fail("a %s is no number", type(number))
  elseif element.quantised_as then
    shapes.fail("a number cannot stand for %s, which has a scale; use a float type", element.name)
  end
  local bits = host.scalar_bits(number, element.id)
  if not bits then
    shapes.fail("%s cannot hold %s; cast the tensor first", element.name, number)
  end
  return bits
end

local function flatten(list, shape, depth, numbers)
  if not util.is_plain_table(list) then
    if depth <= #shape then
      shapes.fail("a constant's lists must be equally deep")
    end
    table.insert(numbers, list)
  elseif #list ~= shape[depth] or util.count(list) ~= #list then
    shapes.fail("a constant's lists must hold only numbers or lists, and be equally long")
  else
    for _, item in ipairs(list) do
      flatten(item, shape, depth + 1, numbers)
    end
  end
  return numbers
end

-- From a number, or from nested lists of them.
function nodes.constant(list, element)
  local shape, inner = {}, list
  while util.is_plain_table(inner) do
    if #shape == host.max_rank then
      shapes.fail("a constant has %d axes at most", host.max_rank)
    end
    table.insert(shape, #inner)
    inner = inner[1]
  end
  local parts = util.map(flatten(list, shape, 1, {}), function(number)
    return string.pack("<i8", nodes.bits(number, element)):sub(1, element.size)
  end)
  return nodes.new({ kind = "constant", type = element, shape = shape, bytes = table.concat(parts),
    label = "constant" })
end

return nodes
