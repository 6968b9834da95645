-- Makes an op of a tree of stages. Nodes and sizes give way to the kernel's operands, parameters and job, so that equal
-- trees share their kernels. templates/index/helpers.lua reads the result.

local engines = require("engines")
local formula = require("indexed.formula")
local groups = require("fusion.groups")
local headers = require("lib.headers")
local host = require("host")
local is_computed = require("index.stages").is_computed
local new_linker = require("fusion.linker")
local nodes = require("graph.nodes")
local sandbox = require("sandbox")
local sizes = require("lib.sizes")
local steps = require("lib.steps")
local types = require("types")
local util = require("lib.util")

local MAX_CHANNELS, MAX_MEMBERS, MAX_READABLE = 4, 40, 60
local MAX_SIZES = headers.read("engines/index/index_job.h").limits.KILN_MAX_INDEX_SIZES

local lower = {}

local function is_narrow(extent)
  return math.type(extent) and extent >= 1 and extent <= MAX_CHANNELS
end

function lower.is_padded(stage, place)
  return stage.before and place
    and (stage.before[place] ~= 0 or stage.extents[place] ~= stage.operands[1].extents[place])
end

local function may_be_channel(stage, place)
  local varied = stage.formula and stage.formula.factors_vary_by
  if varied and util.find(varied, stage.formula.over[place].label) then
    return false
  end
  return is_narrow(stage.extents[place])
end

local function own_channel(stage)
  local rank, place = #stage.extents, nil
  if may_be_channel(stage, rank) then
    place = rank
  elseif rank > 2 and may_be_channel(stage, 1) then
    place = 1
  end
  if lower.is_padded(stage, place) then
    return nil
  end
  return place
end

-- The place of the axis along which a stage computes all elements at once, if any.
function lower.channel_of(stage)
  local inner = util.first(stage.operands, is_computed)
  if not inner or stage.kind == "formula" or stage.kind == "task" then
    return own_channel(stage)
  elseif stage.order then
    return util.find(stage.order, lower.channel_of(inner))
  end
  return lower.channel_of(inner)
end

local Kernel = {}
Kernel.__index = Kernel

-- A number, or where the job holds it.
function Kernel:size(size)
  if not math.type(size) and not self.slot_of[size] then
    self.slot_of[size] = ("s->size%d"):format(#self.sizes)
    table.insert(self.sizes, size)
  end
  return self.slot_of[size] or size
end

function Kernel:size_list(list)
  return util.map(list, function(size) return self:size(size) end)
end

-- The fields of a stage or a scalar that applies the step from `inputs` to `result`.
function Kernel:step(inputs, result)
  local linker = new_linker()
  local step = linker:step("fused", inputs, result)
  self.needs_f64 = self.needs_f64 or steps.uses_f64(step)
  return { step = step, definition = table.concat(linker.words, "\n"),
    params = util.map(linker.scalars, function(scalar) return self:scalar(scalar) end) }
end

-- It has its `text`, or is a step with no inputs.
function Kernel:scalar(node)
  local lowered, key = { kind = "scalar", type = node.type }, groups.param_key(node)
  self.needs_f64 = self.needs_f64 or node.type == types.f64
  if node.kind ~= "scalar" then
    return util.merged(lowered, self:step({}, node))
  elseif not key then
    lowered.text = steps.literal(node.type, node.bits)
    return lowered
  elseif not self.param_of[key] then
    table.insert(self.params, node)
    self.param_of[key] = "s->param" .. #self.params
  end
  lowered.text = self.param_of[key]
  return lowered
end

-- What the kernel and the planner must agree on. An axis that the tensor surely lacks or repeats `is_idle`. A fast
-- kernel takes the last `packed` axes to be dense.
function Kernel:operand(list, node, extents, broadcasts)
  local operand, shape = { type = node.type, extents = self:size_list(extents), is_idle = {}, packed = 0 }, node.shape
  if node.kind == "fault" then
    operand.is_fault = true
  end
  local is_strided = node.name == "broadcast" or node.layout and node.layout[#shape] ~= #shape
  local is_packing = not self.is_task and not (broadcasts and is_strided)
  for back = 1, #extents do
    local own, extent = shape[#shape + 1 - back], extents[#extents + 1 - back]
    local repeats = broadcasts and (own == 1 or not own and not shape.leading)
    operand.is_idle[#extents + 1 - back] = repeats or extent == 1
    -- Two formulas that broadcast are nearly always equal, and the general kernel serves if they are not.
    local is_whole = not broadcasts or own == extent or sizes.is_symbolic(own) and sizes.is_symbolic(extent)
    is_packing = is_packing and is_whole
    operand.packed = operand.packed + util.bit(is_packing)
    is_packing = is_packing and is_narrow(extent)
  end
  table.insert(list, { node = node, operand = operand,
    form = util.joined({ #extents, operand.packed, util.bit(broadcasts) }, extents) })
  return operand
end

function Kernel:named_values(named)
  local values = {}
  for _, label in ipairs(util.sorted_keys(named)) do
    if nodes.is_scalar(named[label]) then
      values[label] = self:scalar(named[label])
    else
      values[label] = self:size(named[label])
    end
  end
  return values
end

local kinds = {}

function kinds.memory(kernel, stage)
  local operand = kernel:operand(kernel.inputs, stage.node, stage.extents, stage.broadcasts)
  return util.merged(operand, { name = "in" .. #kernel.inputs })
end

function kinds.formula(kernel, stage)
  return { formula = stage.formula, named = kernel:named_values(stage.named), across = kernel:size_list(stage.across),
    line = stage.line, prologue = stage.prologue }
end

function kinds.task(kernel, stage)
  return { template = stage.template, named = kernel:named_values(stage.named), labels = stage.labels,
    settings = stage.settings, loops = kernel:size_list(stage.loops) }
end

function kinds.pad(kernel, stage)
  return { before = kernel:size_list(stage.before), mode = stage.mode, value = kernel:scalar(stage.value) }
end

function kinds.step(kernel, stage)
  return kernel:step(util.column(stage.operands, "node"), stage.node)
end

function kinds.count(_, stage)
  return { place = stage.place }
end

function kinds.order(_, stage)
  return { order = stage.order }
end

function Kernel:stage(stage)
  local operands = util.map(stage.operands, function(operand) return self:stage(operand) end)
  if stage.group then
    self.members = util.joined(self.members, groups.in_order(stage.group))
  elseif is_computed(stage) then
    table.insert(self.members, stage.node)
  end
  self.needs_f64 = self.needs_f64 or stage.node.type == types.f64
  self.across = util.joined(self.across, stage.across or {})
  return util.merged(kinds[stage.kind](self, stage), { kind = stage.kind, type = stage.node.type,
    operands = operands, extents = self:size_list(stage.extents), channel = lower.channel_of(stage) })
end

local function new_kernel(stage)
  local kernel = setmetatable({ sizes = {}, params = {}, inputs = {}, outputs = {}, members = {}, slot_of = {},
    param_of = {}, across = {}, needs_f64 = false, is_task = stage.kind == "task" }, Kernel)
  kernel.root = kernel:stage(stage)
  for _, node in ipairs(util.joined({ stage.node }, stage.node.extras or {})) do
    kernel:operand(kernel.outputs, node, node.extents or stage.extents)
    kernel.needs_f64 = kernel.needs_f64 or node.type == types.f64
  end
  -- The runtime counts extra outputs among the inputs.
  kernel.further = util.joined(kernel.inputs, { table.unpack(kernel.outputs, 2) })
  return kernel
end

function Kernel:fits()
  return #self.inputs + #self.outputs <= formula.MAX_OPERANDS and #self.sizes <= MAX_SIZES
    and #self.params <= host.max_operands and #self.members <= MAX_MEMBERS
end

function lower.fits(stage)
  return new_kernel(stage):fits()
end

local NOT_IN_SOURCE = util.set({ "origin", "step", "default", "options" })

-- The keys of a stage's `named` are the user's names, and so may be any of those.
local function describe(value, words, has_users_keys)
  if type(value) ~= "table" then
    table.insert(words, ("%q"):format(value))
  elseif value.id and not has_users_keys then -- A type.
    table.insert(words, value.name)
  else
    for _, key in ipairs(util.sorted_keys(value)) do
      if has_users_keys or not NOT_IN_SOURCE[key] then
        table.insert(words, key .. "=")
        describe(value[key], words, key == "named" and not has_users_keys)
      end
    end
    table.insert(words, ".")
  end
  return words
end

-- Innermost first. The innermost is the last axis that is not the channel.
local function loops_of(stage)
  local channel, loops = lower.channel_of(stage), {}
  for place, extent in ipairs(stage.loops or stage.extents) do
    if stage.loops or place ~= channel then
      table.insert(loops, 1, extent)
    end
  end
  loops[1] = loops[1] or 1
  return loops
end

local function make_op(kernel, name)
  local rules, strategies = "index", { "index.general", "index.rows" }
  if kernel.is_task then
    rules, strategies = "tasks", { "index.tasks" }
  end
  local operands = util.column(kernel.further, "operand")
  local params = util.map(kernel.params, function(node, index) return { type = node.type, label = "p" .. index } end)
  return {
    op = { name = "_" .. name, engine = engines.strategies["index.general"].engine.rules[rules].number,
      input_count = #operands, is_indexed = true },
    signature = { inputs = util.types_of(operands), output = kernel.root.type, default = true, declaration = name,
      family = { name = name, root = kernel.root, outputs = util.column(kernel.outputs, "operand"), inputs = operands,
        output = kernel.root.type, size_count = #kernel.sizes, needs_f64 = kernel.needs_f64, strategies = strategies,
        params = params } },
  }
end

-- Returns the fields that the tree's root takes.
function lower.to_op(stage, known)
  local kernel, forms = new_kernel(stage), {}
  if not kernel:fits() then
    sandbox.fail(stage.node.origin, "%s depends on more than %d sizes or %d parameters", stage.node.label, MAX_SIZES,
      host.max_operands)
  end
  for _, each in ipairs(util.joined({ kernel.outputs[1] }, kernel.further)) do
    forms = util.joined(forms, each.form)
  end
  -- gen/cli/expressions.c tries the kernels whose names begin with "own".
  local kind = "indexed"
  if stage.is_own then
    kind = "own"
  end
  local words = describe({ kind, kernel.root, util.column(kernel.outputs, "operand") }, {})
  local checksum = host.checksum(table.concat(words, " "))
  if not known[checksum] then
    local labels = util.map(kernel.members, function(node) return node.label:match("[%w_]*$") end)
    known[checksum] = make_op(kernel, ("%s_%s_%016x"):format(kind, table.concat(labels, "_"):sub(1, MAX_READABLE),
      checksum))
  end
  return util.merged(known[checksum], { kind = "op", inputs = util.column(kernel.inputs, "node"),
    params = kernel.params, label = groups.joined_labels(kernel.members),
    options = { operands = forms, loops = loops_of(stage), sizes = kernel.sizes,
      across = kernel.across[1] and kernel.across } })
end

return lower
