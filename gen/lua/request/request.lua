-- What a manifest asks for: ops, pipelines, signatures and kernels.

local engines = require("engines")
local own_op = require("manifest.own_op")
local standalone_forms = require("indexed.standalone")
local trace = require("pipeline.body")
local util = require("lib.util")

local MAX_KERNELS = 10000

local Request = {}
Request.__index = Request

-- Every kernel that a family could have.
local function possible_kernels(family)
  local kernels = {}
  for _, name in ipairs(family.shared or family.strategies) do
    local strategy = engines.strategies[name]
    if not strategy.fits or strategy.fits(family) then
      for _, variant in ipairs(strategy.variants or { false }) do
        kernels[#kernels + 1] = { key = family.name .. "_" .. strategy.short .. (variant or ""), strategy = name,
          variant = variant, family = family }
      end
    end
  end
  return kernels
end

-- `chosen` is the set of names in the entry's `strategies`, or nil if it lists none.
local function is_wanted(kernel, chosen)
  local strategy = engines.strategies[kernel.strategy]
  local is_default = util.find(kernel.family.strategies, kernel.strategy)
  if not chosen then
    return is_default
  elseif is_default and strategy.always then
    return true
  end
  return chosen[strategy.short] or chosen[strategy.short .. (kernel.variant or "")]
end

function Request:add_kernels(entry, family, chosen, filter)
  for _, kernel in ipairs(possible_kernels(family)) do
    if is_wanted(kernel, chosen) and (not filter or filter(kernel)) then
      local known = self.kernels[kernel.key]
      if not known then
        self.kernel_count = self.kernel_count + 1
        known, self.kernels[kernel.key] = kernel, kernel
      end
      known.is_in_own_pipeline = known.is_in_own_pipeline or entry.is_pipeline
      -- The first entry that insists on the kernel is the one to blame if it cannot be built.
      if not known.insisted_at and not entry:flag("optional") then
        known.insisted_at = entry:origin(entry.fields.expr)
      end
    end
  end
  if self.kernel_count > MAX_KERNELS then
    entry:fail(nil, "the manifest asks for more than %d kernels", MAX_KERNELS)
  end
end

function Request:list(entry, op, signatures, chosen, filter)
  for _, signature in ipairs(signatures) do
    local type_text = util.signature_text(signature.inputs, signature.output)
    local opening = op.listed_by and ('%s { ops = { "%s" },'):format(op.listed_by, op.name) or op.name .. " {"
    signature.op = op
    if not signature.declaration then
      signature.declaration = ('%s types = { "%s" }'):format(opening, signature.text or type_text)
    end
    self.signatures[op.name .. " " .. type_text] = signature
  end
  local family = signatures[1].family
  self:add_kernels(entry, family, chosen, filter)
  if family.finish then
    self:add_kernels(entry, family.finish)
  end
end

function Request:add(entry, op, signatures)
  local family = signatures[1].family
  local chosen
  if entry.fields.strategies ~= nil then
    chosen = entry:strategies(family.shared or family.strategies)
  end
  self:list(entry, op, signatures, chosen, op.kernel_filter and op.kernel_filter(entry))
end

-- A user's op may have a built-in's name, or each new built-in would break some manifest.
function Request:claim(entry, name, own)
  if self.claims[name] == not own then
    entry:fail(name, '"%s" is used both as a built-in op and as your own; choose another name', name)
  end
  self.claims[name] = own
end

local function signatures_for(entry, op, text)
  local from, to = text:match("^(.-)%->(.*)$")
  local inputs = entry:types(from or text, text)
  local output = to and entry:type(to, text)
  return engines.signatures(op, inputs, output)
end

function Request:add_built_in(entry, op)
  self:claim(entry, op.name, false)
  for _, text in ipairs(entry:strings("types")) do
    local signatures = signatures_for(entry, op, text)
    if signatures and signatures[1].only_in_pipelines then
      entry:fail(text, '%s takes "%s" only in a pipeline', op.name, text)
    elseif not signatures then
      local extras = op.mixed_signatures and ", and " .. table.concat(op.mixed_signatures, ", ") or ""
      entry:fail(text, '%s does not take "%s"; it takes %s%s, with the outputs in the op reference', op.name, text,
        util.names(op.accepts), extras)
    end
    self:add(entry, op, signatures)
  end
end

function Request:add_own(entry, engine, name)
  local op, signature = own_op(entry, engine, name)
  if self.pipelines[name] then
    entry:fail(name, '"%s" is the name of a pipeline', name)
  elseif self.claims[name] and self.ops[name].form ~= op.form then
    entry:fail(name, '"%s" was declared before with other inputs, parameters or kind', name)
  end
  self:claim(entry, name, true)
  self.ops[name] = op

  local earlier = self.signatures[name .. " " .. util.signature_text(signature.inputs, signature.output)]
  if earlier and earlier.declaration ~= signature.declaration then
    entry:fail(name, '"%s" is already declared for these types, at line %d', name, earlier.line)
  end
  -- The first declaration for some inputs gives their default output.
  local inputs = name .. " " .. util.names(signature.inputs)
  self.defaults[inputs] = self.defaults[inputs] or signature.output
  signature.default = self.defaults[inputs] == signature.output
  self.overloads[name] = self.overloads[name] or {}
  if not earlier then
    self.overloads[name] = util.joined(self.overloads[name], { signature })
  end
  self:add(entry, op, { signature })
end

-- Indexed ops may share a name, if their inputs' types differ.
local function may_share_name(first, second)
  if not (first.is_indexed and second.is_indexed) or #first.inputs ~= #second.inputs then
    return false
  end
  return util.names(util.types_of(first.inputs)) ~= util.names(util.types_of(second.inputs))
end

function Request:add_pipeline(entry, pipeline)
  local name = pipeline.name
  local others = self.pipelines[name] or {}
  local is_an_op = self.claims[name] and #others == 0
  if is_an_op or not util.all(others, function(other) return may_share_name(other, pipeline) end) then
    entry:fail(name, '"%s" was declared before', name)
  end
  entry.is_pipeline = true
  trace(pipeline, self)
  self:claim(entry, name, true)
  self.pipelines[name] = util.joined(others, { pipeline })
end

function Request:add_from_library(entry, op)
  self:claim(entry, op.name, false)
  for _, form in ipairs(standalone_forms(entry, op)) do
    self.forms[form.key] = self.forms[form.key] or form
  end
end

-- Those of one name are adjacent, in the order in which a call tries them. It traces the library's, which are too many
-- for a manifest's limit of time. A loop's body comes before the pipeline that needs its sizes.
function Request:all_pipelines()
  local list = {}
  for _, name in ipairs(util.sorted_keys(self.pipelines)) do
    for _, pipeline in ipairs(self.pipelines[name]) do
      table.move(pipeline.bodies, 1, #pipeline.bodies, #list + 1, list)
    end
    table.move(self.pipelines[name], 1, #self.pipelines[name], #list + 1, list)
  end
  for _, key in ipairs(util.sorted_keys(self.forms)) do
    trace(self.forms[key], self)
    list[#list + 1] = self.forms[key]
  end
  return list
end

-- `chosen` is a set of strategies' short names, or nil for all.
function Request:add_for_pipeline(entry, op, signature, chosen, filter)
  local usual = util.set(signature.family.strategies)
  if op.is_built_in then
    self:claim(entry, op.name, false)
  end
  self.ops[op.name] = op
  self:list(entry, op, signature.alternatives or { signature }, chosen, function(kernel)
    return usual[kernel.strategy] and (not filter or filter(kernel))
  end)
end

return function()
  return setmetatable({ ops = util.merged(engines.ops), signatures = {}, kernels = {}, defaults = {}, claims = {},
    overloads = {}, pipelines = {}, forms = {}, kernel_count = 0 }, Request)
end
