-- Expands one kernel's template into the source of a program.

local add_helpers = require("lib.helpers")
local elementwise_ops = require("map.ops")
local for_mesa = require("expand.for_mesa")
local headers = require("lib.headers")
local host = require("host")
local layout = require("expand.layout")
local multiplies_in_f16 = require("lib.family").multiplies_in_f16
local prune = require("expand.prune")
local template = require("expand.template")
local types = require("types")
local util = require("lib.util")

local compiled = {}

local function compiled_template(name)
  if not compiled[name] then
    if not host.has_template(name) then
      error(('there is no template "%s"'):format(name), 3)
    end
    local text, path = host.read_template(name)
    compiled[name] = { run = template.compile(text, path), path = path }
  end
  return compiled[name]
end

-- Adds `include`, `use` and `origin`, which write to `lines`. With `located`, each line comes after a #line that
-- names where it was written: the template, or what the template last passed to `origin`.
local function add_writers(h, lines, located)
  local current, used, next_origin = lines, {}, nil

  function h.origin(from)
    next_origin = from
  end

  -- Writes a template here.
  function h.include(name, inputs)
    local entry = compiled_template(name)
    entry.run(h, inputs or {}, function(line, number)
      if located then
        local from = next_origin or { file = entry.path, line = number }
        current[#current + 1] = ('#line %d "%s"'):format(from.line, (from.file:gsub('[%c"\\]', "_")))
      end
      current[#current + 1], next_origin = line, nil
    end)
  end

  -- Writes a template once, ahead of the declaration that is being written. It takes `name`, which is returned.
  function h.use(name, template_name, inputs)
    if not used[name] then
      local outer, outer_origin = current, next_origin
      used[name], current, next_origin = true, {}, nil
      h.include(template_name, util.merged(inputs, { name = name }))
      current[#current + 1] = ""
      table.move(current, 1, #current, #lines + 1, lines)
      current, next_origin = outer, outer_origin
    end
    return name
  end
end

local function add_header(path, lines, added)
  if not added[path] then
    added[path] = true
    local header = headers.read(path)
    for _, other in ipairs(header.includes) do
      add_header(other, lines, added)
    end
    table.move(header.lines, 1, #header.lines, #lines + 1, lines)
  end
end

-- `program` has the kernel's `name`, `family`, `variant` and `traits`, the `profile`'s parameters, and `on_cpu`.
return function(program, algorithm, located)
  local lines, h, family, lanes = {}, template.new_helpers(), program.family, program.traits.lanes
  local job = headers.read(algorithm.job)
  program.job, program.limits, h.limits = job.struct, job.limits, job.limits
  h.features, h.has_few_registers = program.profile.features, program.profile.has_few_registers
  add_writers(h, lines, located)
  add_helpers(h, program, elementwise_ops)
  local added = {}
  function h.header(path)
    add_header(path, lines, added)
  end

  local out = h.as_operand("out", family.output or types.u8, lanes)
  local inputs = util.map(family.inputs, function(input, index)
    return h.as_operand("in" .. index, input.type, lanes)
  end)
  out.is_untyped = not family.output
  program.operands = util.joined({ out }, inputs)
  local folder = algorithm.template:match("^[^/]*")
  if host.has_template(folder .. "/helpers.lua") then
    require(folder .. ".helpers")(h, program)
  end

  h.use("prelude", "lib/prelude.cl", { needs_f64 = family.needs_f64,
    uses_f16 = h.features.mesa or multiplies_in_f16(family, program.profile) })
  h.header(algorithm.job)
  h.use("basics", "lib/basics.cl", { on_cpu = program.on_cpu })
  h.use(program.name, algorithm.template, util.merged(program.traits, { family = family, step = family.step,
    operands = program.operands, out = out, inputs = inputs, variant = program.variant, profile = program.profile }))
  if not located then
    lines = prune(lines)
    lines = layout(h.features.mesa and for_mesa(lines) or lines)
  end
  return table.concat(lines, "\n") .. "\n"
end
