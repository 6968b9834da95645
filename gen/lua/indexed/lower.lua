-- Makes an op of a tree of stages. Nodes and sizes give way to the kernel's operands, parameters and job, so that equal
-- trees share their kernels. templates/index/helpers.lua reads the result.

local engines = require("engines")
local formula = require("indexed.formula")
local groups = require("pipeline.groups")
local headers = require("lib.headers")
local host = require("host")
local sandbox = require("sandbox")
local steps = require("lib.steps")
local types = require("types")
local util = require("lib.util")

local MAX_CHANNELS, MAX_STAGES = 4, 40
local MAX_SIZES = headers.read("engines/index/index_job.h").limits.KILN_MAX_INDEX_SIZES

local lower = {}

local function is_narrow(extent)
  return math.type(extent) and extent >= 1 and extent <= MAX_CHANNELS
end

-- The place of the axis along which a stage computes all elements at once, if any.
function lower.channel_of(stage)
  if stage.kind ~= "formula" and stage.kind ~= "task" then
    for _, operand in ipairs(stage.operands) do
      if operand.kind ~= "memory" and operand.kind ~= "scalar" then
        local channel = lower.channel_of(operand)
        return stage.order and util.find(stage.order, channel) or not stage.order and channel or nil
      end
    end
  end
  local extents = stage.extents
  local place = is_narrow(extents[#extents]) and #extents or #extents > 2 and is_narrow(extents[1]) and 1 or nil
  return not lower.is_padded(stage, place) and place or nil
end

function lower.is_padded(stage, place)
  return stage.before and place
    and (stage.before[place] ~= 0 or stage.extents[place] ~= stage.operands[1].extents[place])
end

local Kernel = {}
Kernel.__index = Kernel

-- A number, or where the job holds it.
function Kernel:size(size)
  if not math.type(size) and not self.slot_of[size] then
    table.insert(self.sizes, size)
    self.slot_of[size] = ("s->sizes[%d]"):format(#self.sizes - 1)
  end
  return self.slot_of[size] or size
end

function Kernel:size_list(list)
  return util.map(list, function(size) return self:size(size) end)
end

function Kernel:step(node)
  local step = node.signature.family.step
  self.needs_f64 = self.needs_f64 or steps.uses_f64(step)
  return { step = step, scale = node.scale, params = util.map(node.params, function(each) return self:scalar(each) end),
    definition = node.signature.family.name .. (node.op.type_mask == 0 and node.signature.declaration or "") }
end

-- It has its `text`, or is a step on further scalars.
function Kernel:scalar(node)
  local key = groups.param_key(node)
  self.needs_f64 = self.needs_f64 or node.type == types.f64
  if key and not self.slot_of[key] then
    table.insert(self.params, node)
    self.slot_of[key] = "s->param" .. #self.params
  end
  local text = node.bits and steps.literal(node.type, node.bits) or key and self.slot_of[key]
  return util.merged({ kind = "scalar", type = node.type, text = text }, text and {} or util.merged(self:step(node),
    { operands = util.map(node.inputs, function(input) return self:scalar(input) end) }))
end

-- What the kernel and the planner must agree on. An axis that the tensor surely lacks or repeats `is_idle`.
function Kernel:operand(list, node, extents, broadcasts)
  local operand, shape = { type = node.type, extents = self:size_list(extents), is_idle = {}, packed = 0 }, node.shape
  local is_packing = not self.is_task
  for back = 1, #extents do
    local own, extent = shape[#shape + 1 - back], extents[#extents + 1 - back]
    operand.is_idle[#extents + 1 - back] = broadcasts and (own == 1 or not own and not shape.leading) or extent == 1
    is_packing = is_packing and (not broadcasts or own == extent)
    operand.packed = operand.packed + (is_packing and 1 or 0)
    is_packing = is_packing and is_narrow(extent)
  end
  table.insert(list, { node = node, operand = operand,
    form = util.joined({ #extents, operand.packed, broadcasts and 1 or 0 }, extents) })
  return operand
end

local kinds = {}

function kinds.memory(kernel, stage)
  return util.merged(kernel:operand(kernel.inputs, stage.node, stage.extents, stage.broadcasts),
    { name = "in" .. #kernel.inputs })
end

local function named_values(kernel, named)
  local values = {}
  for _, label in ipairs(util.sorted_keys(named)) do
    local value = named[label]
    values[label] = type(value) == "table" and rawget(value, "is_scalar") and kernel:scalar(value) or kernel:size(value)
  end
  return values
end

function kinds.formula(kernel, stage)
  return { formula = stage.formula, named = named_values(kernel, stage.named), across = kernel:size_list(stage.across),
    line = stage.line }
end

function kinds.task(kernel, stage)
  return { template = stage.template, named = named_values(kernel, stage.named), labels = stage.labels,
    settings = stage.settings, loops = kernel:size_list(stage.loops) }
end

function kinds.pad(kernel, stage)
  return { before = kernel:size_list(stage.before), mode = stage.mode, value = kernel:scalar(stage.value) }
end

function kinds.step(kernel, stage)
  return kernel:step(stage.node)
end

function kinds.order(_, stage)
  return { order = stage.order }
end

function Kernel:stage(stage)
  if stage.kind == "scalar" then
    return self:scalar(stage.node)
  elseif not self.lowered[stage] then
    local operands = util.map(stage.operands, function(operand) return self:stage(operand) end)
    self.members[#self.members + 1] = stage.kind ~= "memory" and stage or nil
    self.needs_f64 = self.needs_f64 or stage.node.type == types.f64
    self.lowered[stage] = util.merged(kinds[stage.kind](self, stage), { kind = stage.kind, type = stage.node.type,
      operands = operands, extents = self:size_list(stage.extents), channel = lower.channel_of(stage) })
  end
  return self.lowered[stage]
end

local function new_kernel(stage)
  local kernel = setmetatable({ sizes = {}, params = {}, inputs = {}, outputs = {}, members = {}, slot_of = {},
    lowered = {}, is_task = stage.kind == "task" }, Kernel)
  kernel.root = kernel:stage(stage)
  for _, node in ipairs(util.joined({ stage.node }, stage.node.siblings or {})) do
    kernel:operand(kernel.outputs, node, node.extents or stage.extents)
    kernel.needs_f64 = kernel.needs_f64 or node.type == types.f64
  end
  kernel.fits = #kernel.inputs + #kernel.outputs <= formula.MAX_OPERANDS and #kernel.sizes <= MAX_SIZES
    and #kernel.params <= host.max_operands and #kernel.members <= MAX_STAGES
  return kernel
end

function lower.fits(stage)
  return new_kernel(stage).fits
end

local function describe(value, words)
  if type(value) ~= "table" or rawget(value, "id") then
    words[#words + 1] = type(value) == "table" and value.name or ("%q"):format(value)
    return words
  end
  for _, key in ipairs(util.sorted_keys(value)) do
    if key ~= "origin" and key ~= "step" and key ~= "default" and key ~= "options" then
      words[#words + 1] = key .. "="
      describe(value[key], words)
    end
  end
  words[#words + 1] = "."
  return words
end

local function column(list, key)
  return util.map(list, function(item) return item[key] end)
end

-- The innermost loop is the last axis that is not the channel.
local function loops_of(stage)
  local channel, loops = lower.channel_of(stage), {}
  for place, extent in ipairs(stage.loops or stage.extents) do
    if stage.loops or place ~= channel then
      table.insert(loops, 1, extent)
    end
  end
  return #loops > 0 and loops or { 1 }
end

local function make_op(kernel, name)
  local engine = engines.strategies["index.general"].engine
  local further = util.joined(kernel.inputs, { table.unpack(kernel.outputs, 2) })
  local operands = column(further, "operand")
  local params = util.map(kernel.params, function(node, index) return { type = node.type, label = "p" .. index } end)
  return {
    op = { name = "_" .. name, engine = engine.rules[kernel.is_task and "tasks" or "index"].number,
      input_count = #operands, type_mask = 0, is_final = true },
    signature = { inputs = util.types_of(operands), output = kernel.root.type, default = true, declaration = name,
      family = { name = name, root = kernel.root, outputs = column(kernel.outputs, "operand"), inputs = operands,
        output = kernel.root.type, size_count = #kernel.sizes, needs_f64 = kernel.needs_f64 or false,
        strategies = kernel.is_task and { "index.tasks" } or { "index.general", "index.rows" },
        params = params } },
  }
end

-- Returns the fields that the tree's root takes.
function lower.to_op(stage, known)
  local kernel, forms = new_kernel(stage), {}
  if not kernel.fits then
    sandbox.fail(stage.node.origin, "%s depends on more than %d sizes or %d parameters", stage.node.label, MAX_SIZES,
      host.max_operands)
  end
  local further = util.joined(kernel.inputs, { table.unpack(kernel.outputs, 2) })
  for _, each in ipairs(util.joined({ kernel.outputs[1] }, further)) do
    forms = util.joined(forms, each.form)
  end
  local members = column(kernel.members, "node")
  local readable = table.concat(util.map(members, function(node) return node.label:match("[%w_]*$") end), "_")
  -- gen/cli/expressions.c tries the kernels whose names begin with "own".
  local kind = stage.is_own and "own" or "indexed"
  local words = describe({ kind, kernel.root, column(kernel.outputs, "operand") }, {})
  local checksum = host.checksum(table.concat(words, " "))
  known[checksum] = known[checksum] or make_op(kernel, ("%s_%s_%016x"):format(kind, readable:sub(1, 60), checksum))
  return util.merged(known[checksum], { kind = "op", inputs = column(kernel.inputs, "node"), params = kernel.params,
    label = groups.joined_labels(members),
    options = { operands = forms, loops = loops_of(stage), sizes = kernel.sizes } })
end

return lower
