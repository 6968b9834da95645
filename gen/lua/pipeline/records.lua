-- A fused pipeline's rows, with the field names and numbers of runtime/bundle/pipelines.h.

local host = require("host")
local shapes = require("lib.shapes")
local sizes = require("lib.sizes")
local steps = require("lib.steps")
local types = require("types")
local util = require("lib.util")

local MAX_WEIGHT_BYTES = 4 << 30

local ROLES = { input = 0, output = 1, param = 2, size = 3 }
local SIZE_KINDS = { number = 0, named = 1, add = 2, multiply = 3, divide = 4, min = 5, max = 6, broadcast = 7,
  check = 8 }
local NODE_KINDS = { built_in = 0, own = 1, view = 2, constant = 3, sibling = 4 }
local SETTING_KINDS = { int = 0, uint = 1, real = 2, word = 4, size = 5, sizes = 6, reals = 7, param = 8 }

local Rows = {}
Rows.__index = Rows

-- A name that starts with a point is left out of messages.
function Rows:size_row(kind, left, right, name)
  local key = ("%s %d %d %s"):format(kind, left, right, name)
  if not self.row_of[key] then
    table.insert(self.sizes, { kind = SIZE_KINDS[kind], left = left, right = right,
      name = name and name:gsub("^%..*", "") })
    self.row_of[key] = #self.sizes - 1
  end
  return self.row_of[key]
end

function Rows:size(size)
  if math.type(size) then
    return self:size_row("number", size, 0)
  end
  local row = self.row_of[size]
  for _, term in ipairs(row and {} or size.terms) do
    local atom = term.atom
    local part = atom.name and self:size_row("named", 0, 0, atom.name)
      or self:size_row(atom.kind, self:size(atom.left), self:size(atom.right))
    part = term.factor == 1 and part or self:size_row("multiply", part, self:size(term.factor))
    row = row and self:size_row("add", row, part) or part
  end
  self.row_of[size] = self.row_of[size] or size.constant == 0 and row
    or self:size_row("add", row, self:size(size.constant))
  return self.row_of[size]
end

-- Gives the record its list of items.
function Rows:with_items(record, values)
  record.first_item, record.item_count = #self.items, #values
  for _, value in ipairs(values) do
    table.insert(self.items, { value = value })
  end
  return record
end

function Rows:size_list(list)
  return util.map(list, function(size) return self:size(size) end)
end

local function real_bits(number)
  return steps.default_bits(types.f64, number)
end

-- Returns a setting's kind and its items.
function Rows:option(value)
  if type(value) == "string" then
    return "word", {}
  elseif type(value) == "boolean" or math.type(value) == "integer" then
    return "int", { value == true and 1 or value or 0 }
  elseif math.type(value) or sizes.is_symbolic(value) then
    return math.type(value) and "real" or "size", { math.type(value) and real_bits(value) or self:size(value) }
  elseif #util.map(value, sizes.from) == #value then
    return "sizes", self:size_list(util.map(value, sizes.from))
  end
  return "reals", util.map(value, real_bits)
end

function Rows:param(scalar)
  local type = scalar.type
  if not scalar.bits then
    return scalar.param and "param" or "size", { scalar.param and scalar.param - 1 or self:size(scalar.size) }
  elseif type.class == "float" then
    return "real", { real_bits((string.unpack(type.size == 4 and "<f" or "<d", string.pack("<i8", scalar.bits)))) }
  end
  local is_signed = type.class == "integer" and type.signed
  return is_signed and "int" or "uint", { (string.unpack((is_signed and "<i" or "<I") .. type.size,
    string.pack("<i8", scalar.bits))) }
end

function Rows:add_settings(node, record)
  local options = node.kind == "constant" and { shape = node.shape } or node.options
  record.first_setting = #self.settings
  for _, name in ipairs(util.sorted_keys(options)) do
    local kind, items = self:option(options[name])
    table.insert(self.settings, self:with_items({ name = name, kind = SETTING_KINDS[kind],
      word = kind == "word" and options[name] or nil }, items))
  end
  for index, scalar in ipairs(node.params or {}) do
    local kind, items = self:param(scalar)
    table.insert(self.settings, self:with_items({ name = node.signature.family.params[index].label, is_param = true,
      kind = SETTING_KINDS[kind] }, items))
  end
  record.setting_count = #self.settings - record.first_setting
end

-- A piece has its `bytes`, or says where in a file they are.
function Rows:add_pieces(node, record)
  node = node.source and { bytes = host.rearranged(node) } or node
  local size = node.size or #(node.bytes or "")
  record.first_piece = #self.pieces
  for start = 0, size - 1, host.piece_bytes do
    local length = math.min(host.piece_bytes, size - start)
    table.insert(self.pieces, { bytes = node.bytes and node.bytes:sub(start + 1, start + length), file = node.file,
      offset = node.file and node.offset + start, size = length })
  end
  record.piece_count, self.weight_bytes = #self.pieces - record.first_piece, self.weight_bytes + size
end

function Rows:add_node(node, origin)
  local kind = node.kind ~= "op" and node.kind or node.op.type_mask ~= 0 and "built_in" or "own"
  local record = util.merged(node.quant or {}, { kind = NODE_KINDS[kind], op = node.op and node.op.name or node.name,
    label = node.label, origin = origin, type = node.type.id, storage = 0 })
  for position, place in ipairs(not (node.op and node.op.is_final) and node.storage or {}) do
    record.storage = record.storage | place << 4 * (#node.storage - position)
  end
  self:with_items(record, util.map(node.inputs, function(input) return self.value_of[input] end))
  self:add_settings(node, record)
  self:add_pieces(node, record)
  table.insert(self.nodes, record)
end

function Rows:add_port(role, declared, fields)
  table.insert(self.ports, util.merged({ role = ROLES[role], name = declared.option or declared.label,
    spelling = declared.text, help = declared.help, words = declared.words, allowed = declared.allowed,
    type = declared.type and declared.type.id, has_default = declared.default ~= nil,
    default_bits = declared.default }, fields or {}))
end

-- `relative` spells a file's path from the manifest's folder, so that a bundle does not depend on where it was built.
return function(pipeline, graph, relative)
  local rows = setmetatable({ name = pipeline.name, help = pipeline.help, ports = {}, sizes = {}, nodes = {},
    declaration = pipeline.declaration or ("include %q"):format(relative(pipeline.entry.file)),
    is_built_in = pipeline.is_built_in, settings = {}, items = {}, pieces = {},
    row_of = {}, value_of = {}, weight_bytes = 0 }, Rows)
  for index, node in ipairs(pipeline.input_nodes) do
    rows.value_of[node] = index - 1
    rows:add_port("input", pipeline.inputs[index],
      rows:with_items({ has_leading_axes = node.shape.leading ~= nil }, rows:size_list(node.shape)))
  end
  for _, size in ipairs(pipeline.sizes) do
    rows:size(sizes.named(size.label))
  end
  for _, check in ipairs(pipeline.checks) do
    rows:size_row("check", rows:size(check.size), 0, check.message)
  end
  for _, node in ipairs(graph.list) do
    if node.kind ~= "input" then
      rows.value_of[node] = #pipeline.inputs + #rows.nodes
      rows:add_node(node, pipeline.is_built_in and "" or ("%s:%d"):format(relative(node.origin.file), node.origin.line))
    end
  end
  for _, output in ipairs(pipeline.outputs) do
    local node = output.node
    rows:add_port("output", { label = output.name, type = node.type,
      text = ("%s %s%s"):format(node.type.name, output.name, shapes.spell(node.shape)) },
      rows:with_items({ number = rows.value_of[node], has_leading_axes = true },
        pipeline.is_indexed and rows:size_list(node.extents) or {}))
  end
  for _, param in ipairs(pipeline.params) do
    rows:add_port("param", param)
  end
  for _, size in ipairs(pipeline.sizes) do
    rows:add_port("size", util.merged({ type = types.u64 }, size), { number = rows:size(sizes.named(size.label)) })
  end
  if rows.weight_bytes > MAX_WEIGHT_BYTES or #rows.nodes > host.max_nodes then
    pipeline.entry:fail(nil, "%s has %d nodes and %d bytes of weights; the limits are %d and %d", pipeline.entry.what,
      #rows.nodes, rows.weight_bytes, host.max_nodes, MAX_WEIGHT_BYTES)
  end
  return rows
end
