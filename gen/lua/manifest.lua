-- Runs a manifest, and collects the ops, signatures and kernels that it asks for.

local builtin = require("builtin")
local new_entry = require("entry")
local own_op = require("own_op")
local reductions = require("ops.reductions")
local sandbox = require("sandbox")
local strategies = require("strategies")
local util = require("util")

local MAX_KERNELS, MAX_AXES = 10000, 4

local Request = {}
Request.__index = Request

-- Every kernel that a family could have, each with the short name that a manifest uses for it.
local function possible_kernels(family)
  local kernels = {}
  for _, name in ipairs(family.shared_strategies or family.strategies) do
    local strategy = strategies[name]
    for _, variant in ipairs(strategy.fits and not strategy.fits(family) and {} or strategy.variants or { false }) do
      local short = name:match("%.(.*)")
      kernels[#kernels + 1] = { name = family.name .. "_" .. short .. (variant or ""), short = short,
        strategy = name, variant = variant, family = family }
    end
  end
  return kernels
end

local function chosen_strategies(entry, family)
  if entry.fields.strategies == nil then
    return nil
  end
  local known, chosen = {}, {}
  for _, name in ipairs(family.shared_strategies or family.strategies) do
    local short = name:match("%.(.*)")
    known[short] = true
    for _, variant in ipairs(strategies[name].variants or {}) do
      known[short .. variant] = true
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

function Request:add_kernels(entry, family, chosen)
  local max_axes, usual = entry.fields.max_axes or MAX_AXES, util.set(family.strategies)
  for _, kernel in ipairs(possible_kernels(family)) do
    local strategy = strategies[kernel.strategy]
    local named = chosen and (chosen[kernel.short] or chosen[kernel.short .. (kernel.variant or "")])
    local wanted = named or usual[kernel.strategy] and (strategy.always or not chosen)
    if wanted and not (strategy.counts_axes and kernel.variant > max_axes) then
      local known = self.kernels[kernel.name]
      if not known then
        self.kernel_count = self.kernel_count + 1
        known, self.kernels[kernel.name] = kernel, kernel
      end
      -- The first entry that insists on the kernel is the one to blame if it cannot be built.
      known.insisted_at = known.insisted_at or not entry:flag("optional") and entry:origin() or nil
    end
  end
  if self.kernel_count > MAX_KERNELS then
    entry:fail(nil, "the manifest asks for more than %d kernels", MAX_KERNELS)
  end
end

function Request:add(entry, op, signatures)
  for _, signature in ipairs(signatures) do
    local spelling = builtin.spell(signature.inputs, signature.output)
    local listed = ('types = { "%s" }'):format(signature.spelling or spelling)
    signature.op = op
    signature.declaration = signature.declaration
      or op.engine == "reduce" and ('reduce { ops = { "%s" }, %s'):format(op.name, listed)
      or ("%s { %s"):format(op.name, listed)
    self.signatures[op.name .. " " .. spelling] = signature
  end
  local family = signatures[1].family
  self:add_kernels(entry, family, chosen_strategies(entry, family))
  if family.finish then
    self:add_kernels(entry, family.finish)
  end
end

local function parse_signature(entry, text)
  local from, to = text:match("^(.-)%->(.*)$")
  local inputs = {}
  for name in ((from or text) .. ","):gmatch("([^,]*),") do
    inputs[#inputs + 1] = entry:type(name, text)
  end
  return inputs, to and entry:type(to, text)
end

-- A user's op may have a built-in's name, or each new built-in would break some manifest.
function Request:claim(entry, name, own)
  if self.claims[name] == not own then
    entry:fail(name, '"%s" is used both as a built-in op and as your own; choose another name', name)
  end
  self.claims[name] = own
end

function Request:add_builtin(entry, op)
  self:claim(entry, op.name, false)
  for _, text in ipairs(entry:strings("types")) do
    local signatures = builtin.signatures(op, parse_signature(entry, text))
    if not signatures then
      local extras = op.row.signatures and ", and " .. table.concat(op.row.signatures, ", ") or ""
      entry:fail(text, '%s does not take "%s"; it takes %s%s, with the outputs in the op reference', op.name, text,
        util.names(op.accepts), extras)
    end
    self:add(entry, op, signatures)
  end
end

function Request:add_reductions(entry)
  entry:allow("ops", "types", "strategies", "optional")
  for _, name in ipairs(entry:strings("ops")) do
    if not reductions.ops[name:lower()] then
      entry:fail(name, 'unknown reduction "%s"; the reductions are %s', name,
        table.concat(util.sorted_keys(reductions.ops), ", "))
    end
    self:add_builtin(entry, builtin.ops[name:lower()])
  end
end

function Request:add_own(entry, engine, name)
  local op, signature = own_op(entry, engine, name)
  op.form = ("%s %d %s %s %s"):format(engine, op.input_count, op.gives_index, op.needs_elements,
    table.concat(util.map(signature.family.params, function(param)
      return param.label
    end), ","))
  if self.claims[name] and self.ops[name].form ~= op.form then
    entry:fail(name, '"%s" was declared before with other inputs, parameters or kind', name)
  end
  self:claim(entry, name, true)
  self.ops[name] = op

  local earlier = self.signatures[name .. " " .. builtin.spell(signature.inputs, signature.output)]
  if earlier and earlier.declaration ~= signature.declaration then
    entry:fail(name, '"%s" is already declared for these types, at line %d', name, earlier.family.origin.line)
  end
  -- The first declaration for some inputs gives their default output.
  local inputs = name .. " " .. util.names(signature.inputs)
  self.defaults[inputs] = self.defaults[inputs] or signature.output
  signature.default = self.defaults[inputs] == signature.output
  self:add(entry, op, { signature })
end

local function explain_unknown(name)
  if reductions.ops[name:lower()] then
    return ('%s is a reduction: write reduce { ops = { "%s" }, types = { ... } }'):format(name, name:lower())
  elseif builtin.ops[name:lower()] or name:lower() == "reduce" or name:lower() == "map" then
    return ('unknown name "%s"; write it in lower case'):format(name)
  end
  return ('unknown name "%s"; it is no op, and strings need quotes'):format(name)
end

return function(text, path)
  local request = setmetatable({ ops = util.merged(builtin.ops), signatures = {}, kernels = {}, defaults = {},
    claims = {}, kernel_count = 0 }, Request)
  local source = { file = path, lines = {} }
  for line in text:gsub("\r\n?", "\n"):gmatch("[^\n]*") do
    source.lines[#source.lines + 1] = line
  end

  local globals, unfinished = {}, nil
  local function check_finished()
    if unfinished then
      unfinished:fail(nil, "%s needs a table of fields after its name", unfinished.what)
    end
  end
  local function declare(engine, name)
    check_finished()
    local line, what = sandbox.current_line(), ('%s "%s"'):format(engine, name:sub(1, 80))
    unfinished = new_entry(source, line, what, {})
    return function(fields)
      unfinished = nil
      request:add_own(new_entry(source, line, what, fields), engine, name)
    end
  end

  for name, op in pairs(builtin.ops) do
    globals[name] = op.engine ~= "reduce" and function(fields)
      local entry = new_entry(source, sandbox.current_line(), name, fields)
      entry:allow("types", "strategies", "optional", op.row.takes_max_axes and "max_axes" or nil)
      if fields.max_axes ~= nil and not util.set({ 1, 2, 3, MAX_AXES })[fields.max_axes] then
        entry:fail("max_axes", "max_axes must be a whole number from 1 to %d", MAX_AXES)
      end
      request:add_builtin(entry, op)
    end or nil
  end
  function globals.map(name)
    return type(name) == "string" and declare("map", name) or error('map needs a name, as in map "name" { ... }', 2)
  end
  function globals.reduce(first)
    if type(first) == "string" then
      return declare("reduce", first)
    end
    request:add_reductions(new_entry(source, sandbox.current_line(), "reduce", first))
  end

  sandbox.run(text, path, globals, explain_unknown)
  check_finished()
  if request.kernel_count == 0 then
    error(path .. ': the manifest names no kernels; try mul { types = { "f32" } }', 0)
  end
  return request
end
