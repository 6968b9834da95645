-- What a manifest asks for: ops, signatures and kernels.

local engines = require("engines")
local own_op = require("manifest.own_op")
local util = require("lib.util")

local MAX_KERNELS = 10000

local Request = {}
Request.__index = Request

local function spell(inputs, output)
  return util.names(inputs, ",") .. "->" .. output.name
end

-- Every kernel that a family could have.
local function possible_kernels(family)
  local kernels = {}
  for _, name in ipairs(family.shared or family.strategies) do
    local strategy = engines.strategies[name]
    for _, variant in ipairs(strategy.fits and not strategy.fits(family) and {} or strategy.variants or { false }) do
      kernels[#kernels + 1] = { key = family.name .. "_" .. strategy.short .. (variant or ""), strategy = name,
        variant = variant, family = family }
    end
  end
  return kernels
end

-- The set of short names in the entry's `strategies`, or nil if it has none.
local function chosen_strategies(entry, family)
  if entry.fields.strategies == nil then
    return nil
  end
  local known, chosen = {}, {}
  for _, name in ipairs(family.shared or family.strategies) do
    local strategy = engines.strategies[name]
    known[strategy.short] = true
    for _, variant in ipairs(strategy.variants or {}) do
      known[strategy.short .. variant] = true
    end
  end
  for _, name in ipairs(entry:strings("strategies", true)) do
    local short = name:lower():gsub("^%a+%.", "")
    if not known[short] then
      entry:fail(name, '%s has no strategy "%s"; its strategies are %s', entry.what, name,
        table.concat(util.sorted_keys(known), ", "))
    end
    chosen[short] = true
  end
  return chosen
end

function Request:add_kernels(entry, family, chosen, filter)
  local usual = util.set(family.strategies)
  for _, kernel in ipairs(possible_kernels(family)) do
    local strategy = engines.strategies[kernel.strategy]
    local named = chosen and (chosen[strategy.short] or chosen[strategy.short .. (kernel.variant or "")])
    local wanted = named or usual[kernel.strategy] and (strategy.always or not chosen)
    if wanted and (not filter or filter(kernel)) then
      local known = self.kernels[kernel.key]
      if not known then
        self.kernel_count = self.kernel_count + 1
        known, self.kernels[kernel.key] = kernel, kernel
      end
      -- The first entry that insists on the kernel is the one to blame if it cannot be built.
      known.insisted_at = known.insisted_at or not entry:flag("optional") and entry:origin(entry.fields.expr) or nil
    end
  end
  if self.kernel_count > MAX_KERNELS then
    entry:fail(nil, "the manifest asks for more than %d kernels", MAX_KERNELS)
  end
end

function Request:add(entry, op, signatures)
  for _, signature in ipairs(signatures) do
    local spelling = spell(signature.inputs, signature.output)
    local opening = op.listed_by and ('%s { ops = { "%s" },'):format(op.listed_by, op.name) or op.name .. " {"
    signature.op = op
    signature.declaration = signature.declaration
      or ('%s types = { "%s" }'):format(opening, signature.spelling or spelling)
    self.signatures[op.name .. " " .. spelling] = signature
  end
  local family = signatures[1].family
  self:add_kernels(entry, family, chosen_strategies(entry, family), op.kernel_filter and op.kernel_filter(entry))
  if family.finish then
    self:add_kernels(entry, family.finish)
  end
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
  local inputs = {}
  for name in ((from or text) .. ","):gmatch("([^,]*),") do
    inputs[#inputs + 1] = entry:type(name, text)
  end
  local output = to and entry:type(to, text)
  if op.keeps_type and not (#inputs == 1 and util.set(op.accepts)[inputs[1]] and (output or inputs[1]) == inputs[1])
  then
    return nil
  end
  return op:signatures(inputs, output)
end

function Request:add_built_in(entry, op)
  self:claim(entry, op.name, false)
  for _, text in ipairs(entry:strings("types")) do
    local signatures = signatures_for(entry, op, text)
    if not signatures then
      local extras = op.mixed_signatures and ", and " .. table.concat(op.mixed_signatures, ", ") or ""
      entry:fail(text, '%s does not take "%s"; it takes %s%s, with the outputs in the op reference', op.name, text,
        util.names(op.accepts), extras)
    end
    self:add(entry, op, signatures)
  end
end

function Request:add_own(entry, engine, name)
  local op, signature = own_op(entry, engine, name)
  if self.claims[name] and self.ops[name].form ~= op.form then
    entry:fail(name, '"%s" was declared before with other inputs, parameters or kind', name)
  end
  self:claim(entry, name, true)
  self.ops[name] = op

  local earlier = self.signatures[name .. " " .. spell(signature.inputs, signature.output)]
  if earlier and earlier.declaration ~= signature.declaration then
    entry:fail(name, '"%s" is already declared for these types, at line %d', name, earlier.line)
  end
  -- The first declaration for some inputs gives their default output.
  local inputs = name .. " " .. util.names(signature.inputs)
  self.defaults[inputs] = self.defaults[inputs] or signature.output
  signature.default = self.defaults[inputs] == signature.output
  self:add(entry, op, { signature })
end

return function()
  return setmetatable({ ops = util.merged(engines.ops), signatures = {}, kernels = {}, defaults = {}, claims = {},
    kernel_count = 0 }, Request)
end
