-- A fused pipeline's rows, with the field names and numbers of runtime/bundle/pipelines.h.

local host = require("host")
local new_size_rows = require("pipeline.size_rows")
local polynomials = require("lib.polynomials")
local read_roles = require("pipeline.state")
local shapes = require("lib.shapes")
local sizes = require("lib.sizes")
local steps = require("lib.steps")
local types = require("types")
local util = require("lib.util")

local MAX_WEIGHT_BYTES = 1 << 40

local ROLES = { input = 0, output = 1, param = 2, size = 3 }
local INPUT_KINDS = { mask = 1, positions = 2, kept = 3, recurrent = 4, cache = 5 }
local TAKES_ANY_LENGTH, TAKES_PIECES, COUNTS_MASK = 1, 2, 4
local NODE_KINDS = { built_in = 0, own = 1, view = 2, constant = 3, extra = 4, fault = 5, loop = 6, loop_result = 7 }
local DRAWS = { random = 3, counted = 5 }
local ATTRIBUTE_KINDS = { int = 0, uint = 1, real = 2, word = 4, size = 5, sizes = 6, reals = 7, param = 8,
  real_size = 9, metadata = 10 }

local Rows = {}
Rows.__index = Rows

-- Gives the record its list of items.
function Rows:with_items(record, values)
  record.first_item, record.item_count = #self.items, #values
  for _, value in ipairs(values) do
    table.insert(self.items, { value = value })
  end
  return record
end

local function real_bits(number)
  return steps.default_bits(types.f64, number)
end

-- Returns an attribute's kind and its items.
function Rows:option(value)
  if type(value) == "string" then
    return "word", {}
  elseif type(value) == "boolean" then
    return "int", { util.bit(value) }
  elseif math.type(value) == "integer" then
    return "int", { value }
  elseif math.type(value) then
    return "real", { real_bits(value) }
  elseif sizes.is_symbolic(value) then
    return "size", { self.size_rows:of(value) }
  elseif util.all(value, sizes.from) then
    return "sizes", self.size_rows:of_list(util.map(value, sizes.from))
  end
  return "reals", util.map(value, real_bits)
end

local function unpacked(format, bits)
  return (string.unpack(format, string.pack("<i8", bits)))
end

-- The same for a parameter.
function Rows:param(scalar)
  local element = scalar.type
  if scalar.param then
    return "param", { scalar.param - 1 }
  elseif scalar.size and scalar.size == self.pipeline.trip and element == types.i64 then
    return "param", { #self.pipeline.params - 1 } -- So that one plan serves every trip.
  elseif scalar.is_real then
    return "real_size", { self.size_rows:of(scalar.size) }
  elseif scalar.size then
    return "size", { self.size_rows:of(scalar.size) }
  elseif element == types.f64 then
    return "real", { scalar.bits }
  elseif element.class == "float" then
    return "real", { real_bits(unpacked("<f", scalar.bits)) }
  elseif element.class == "integer" and element.signed then
    return "int", { unpacked("<i" .. element.size, scalar.bits) }
  end
  return "uint", { unpacked("<I" .. element.size, scalar.bits) }
end

function Rows:add_attribute(record, kind, items)
  record.kind = ATTRIBUTE_KINDS[kind]
  table.insert(self.attributes, self:with_items(record, items))
end

function Rows:add_attributes(node, record)
  local options = node.options or {}
  if node.kind == "constant" then
    options = { shape = node.shape }
  end
  record.first_attribute = #self.attributes
  for _, name in ipairs(util.sorted_keys(options)) do
    local attribute = { name = name }
    if type(options[name]) == "string" then
      attribute.word = options[name]
    end
    self:add_attribute(attribute, self:option(options[name]))
  end
  for index, scalar in ipairs(node.params or {}) do
    self:add_attribute({ name = node.signature.family.params[index].label, is_param = true }, self:param(scalar))
  end
  record.attribute_count = #self.attributes - record.first_attribute
end

-- The bytes that the bundle holds for a node.
local function size_of(node)
  return node.size or #(node.bytes or "")
end

-- A piece has its `bytes`, or says where in a file they are.
function Rows:add_pieces(node, record)
  local size = size_of(node)
  record.first_piece = #self.pieces
  for start = 0, size - 1, host.piece_bytes do
    local piece = { size = math.min(host.piece_bytes, size - start) }
    if node.file then
      piece.file, piece.offset = node.file, node.offset + start
    else
      piece.bytes = node.bytes:sub(start + 1, start + piece.size)
    end
    table.insert(self.pieces, piece)
  end
  record.piece_count = #self.pieces - record.first_piece
end

local function kind_of(node)
  if node.kind ~= "op" then
    return node.kind
  elseif node.op.is_built_in then
    return "built_in"
  end
  return "own"
end

-- An indexed op writes row-major results.
local function packed_layout(node)
  local bits = 0
  if node.layout and not (node.op and node.op.is_indexed) then
    for _, place in ipairs(node.layout) do
      bits = bits << 4 | place
    end
  end
  return bits
end

function Rows:add_node(node, origin)
  local record = util.merged(node.quant or {}, { kind = NODE_KINDS[kind_of(node)], op = (node.op or node).name,
    label = node.label, origin = origin, type = node.type.id, layout = packed_layout(node) })
  if node.after then
    record.op, node = "after", { inputs = { node.inputs[1], node.after } }
  end
  self:with_items(record, util.map(node.inputs, function(input) return self.number_of[input] end))
  self:add_attributes(node, record)
  self:add_pieces(node, record)
  table.insert(self.nodes, record)
end

function Rows:add_port(role, declared, fields)
  table.insert(self.ports, util.merged({ role = ROLES[role], name = declared.option or declared.label,
    spelling = declared.text, help = declared.help, words = declared.words, allowed = declared.allowed,
    type = declared.type and declared.type.id, has_default = declared.default ~= nil,
    default_bits = declared.default }, fields or {}))
end

-- An input keeps these in fields that other ports use for other things.
function Rows:role_fields(role)
  local fields = { default_bits = INPUT_KINDS[role.kind], allowed = 0 }
  for _, place in ipairs(role.growing_places or {}) do
    fields.allowed = fields.allowed | 1 << place - 1
  end
  if role.kind == "cache" and self.freedom then
    fields.has_default = TAKES_ANY_LENGTH | (self.freedom.joined_places and TAKES_PIECES or 0)
  elseif role.is_counted then
    fields.has_default = COUNTS_MASK
  end
  if role.output then
    fields.number = role.output - 1
  elseif role.growth then
    fields.number = self.size_rows:of(role.growth)
  end
  return fields
end

-- So does an output, where a runner needs to know how a run's new positions are counted and joined.
function Rows:freedom_fields(number)
  if not self.freedom then
    return {}
  end
  local place = (self.freedom.joined_places or {})[number]
  return { default_bits = self.size_rows:of(self.freedom.growth), allowed = place and 1 << place - 1 or 0 }
end

function Rows:add_inputs(pipeline, roles)
  for index, node in ipairs(pipeline.input_nodes) do
    self.number_of[node] = index - 1
    local input = pipeline.inputs[index]
    local fields = { has_leading_axes = node.shape.leading ~= nil, words = (pipeline.input_aliases or {})[input.label] }
    if roles[index] then
      fields = util.merged(fields, self:role_fields(roles[index]))
    end
    local axes = node.shape
    if pipeline.loop then
      axes, fields.has_leading_axes = {}, true
    end
    self:add_port("input", input, self:with_items(fields, self.size_rows:of_list(axes)))
  end
end

-- The shape of an indexed op's output may give it a size.
function Rows:add_outputs(pipeline)
  for number, output in ipairs(pipeline.outputs) do
    local node, extents = output.node, {}
    if pipeline.is_indexed then
      extents = node.extents
    end
    local text = ("%s %s%s"):format(node.type.name, output.name, shapes.format(node.shape))
    local fields = util.merged(self:freedom_fields(number), { number = self.number_of[node], has_leading_axes = true })
    self:add_port("output", { label = output.name, type = node.type, text = text, words = output.alias },
      self:with_items(fields, self.size_rows:of_list(extents)))
  end
end

function Rows:add_checks(is_wanted)
  for _, check in ipairs(util.filter(self.pipeline.trace.checks, is_wanted)) do
    if check.nodes and not self.freedom then
      for _, node in ipairs(check.nodes) do
        self.size_rows:check_node(check.size, check.message, self.number_of[node])
      end
    else
      self.size_rows:check(check.size, check.message, self.freedom and sizes.mentions(check.size, self.freedom.free))
    end
  end
end

-- Gives a body its sizes, and its loop the options that runtime/bundle/pipelines.h describes.
function Rows:add_loop(body)
  local size_rows, goes_on = self.size_rows, -1
  if body.goes_on then
    goes_on = size_rows:of(body.goes_on)
    size_rows:check(sizes.less(0, sizes.max(body.goes_on, -body.goes_on)), "") -- It only makes the runner read it.
  end
  local given = util.joined(size_rows.given, { size_rows.known[polynomials.lone_atom(body.trip)] and body.trip })
  if #given > host.max_ports then
    body.entry:fail("body", "a loop's body uses more than %d outer sizes", host.max_ports)
  end
  for index, size in ipairs(given) do
    self:add_port("size", { label = "size" .. index, type = types.i64 }, { number = size_rows:of(size) })
  end
  body.loop.options = { counts = { body.trips, body.carried, goes_on }, sizes = size_rows.given }
end

local function origin_of(pipeline, node, relative)
  if pipeline.is_built_in then
    return ""
  end
  return ("%s:%d"):format(relative(node.origin.file), node.origin.line)
end

local function check_limits(pipeline, graph)
  local node_count, weight_bytes = 0, 0
  for _, node in ipairs(graph.list) do
    node_count, weight_bytes = node_count + util.bit(node.kind ~= "input"), weight_bytes + size_of(node)
  end
  if weight_bytes > MAX_WEIGHT_BYTES or node_count > host.max_nodes then
    pipeline.entry:fail(nil, "%s has %d nodes and %d bytes of weights; the limits are %d and %d", pipeline.entry.what,
      node_count, weight_bytes, host.max_nodes, MAX_WEIGHT_BYTES)
  end
end

-- `relative` formats a file's path from the manifest's folder, so that a bundle does not depend on where it was built.
return function(pipeline, graph, relative)
  check_limits(pipeline, graph)
  local size_rows, roles, freedom = new_size_rows(pipeline.trace), read_roles(pipeline, graph)
  local rows = setmetatable({ name = pipeline.name, help = pipeline.help, is_built_in = pipeline.is_built_in,
    declaration = pipeline.declaration or ("include %q"):format(relative(pipeline.entry.file)),
    ports = {}, sizes = size_rows.list, nodes = {}, attributes = {}, items = {}, pieces = {},
    pipeline = pipeline, size_rows = size_rows, number_of = {}, freedom = freedom }, Rows)
  for _, key in ipairs(util.sorted_keys(pipeline.metadata or {})) do
    rows:add_attribute({ name = key, word = pipeline.metadata[key] }, "metadata", {})
  end
  rows:add_inputs(pipeline, roles)
  local option_rows = size_rows:of_list(util.map(util.column(pipeline.sizes, "label"), sizes.named))
  rows:add_checks(function(check) return not check.nodes end)
  for _, node in ipairs(graph.list) do
    if node.kind ~= "input" then
      rows.number_of[node] = #pipeline.inputs + #rows.nodes
      rows:add_node(node, origin_of(pipeline, node, relative))
    end
  end
  rows:add_checks(function(check) return check.nodes end)
  rows:add_outputs(pipeline)
  for _, param in ipairs(pipeline.params) do
    rows:add_port("param", param, { has_default = DRAWS[(pipeline.draws or {})[param.label]] })
  end
  if pipeline.loop then
    rows:add_loop(pipeline)
  end
  size_rows:link(rows.number_of)
  for index, size in ipairs(pipeline.sizes) do
    rows:add_port("size", util.merged({ type = types.u64 }, size), { number = option_rows[index] })
  end
  return rows
end
