-- Groups kernels into programs and expands their templates.

local new_helpers = require("common.helpers")
local strategies = require("strategies")
local template = require("template")
local util = require("util")

-- A program costs about as much to compile as two kernels, and is loaded whole.
local KERNELS_PER_PROGRAM = 12

local programs = {}

local function lanes_of(kernel, profile)
  if strategies[kernel.strategy].scalar then
    return 1
  end
  local size = kernel.family.output and kernel.family.output.size or 1
  for _, input in ipairs(kernel.family.inputs) do
    size = math.max(size, input.type.size // (strategies[kernel.strategy].wide_inputs and 2 or 1))
  end
  return math.max(2, math.min(16, profile.vector_bytes // size))
end

-- Only one op's kernels share a program, so a new op leaves the other programs as they were.
local function group_kernels(kernels, parameters, per_program)
  local open, list = {}, {}
  for _, name in ipairs(util.sorted_keys(kernels)) do
    local kernel = kernels[name]
    local group, family = parameters[kernel.strategy].group, kernel.family
    local key = ("%s %d %s"):format(family.program, group, family.needs_f64)
    if not open[key] or #open[key].members == (per_program or KERNELS_PER_PROGRAM) then
      open[key] = { name = name, group = group, needs_f64 = family.needs_f64, members = {} }
      list[#list + 1] = open[key]
    end
    local program = open[key]
    program.members[#program.members + 1] = kernel
    if kernel.insisted_at and not program.origin then
      program.origin = ("%s:%d"):format(kernel.insisted_at.file, kernel.insisted_at.line)
    end
  end
  return list
end

-- Returns the program's source and the records of its kernels.
local function expand(program, parameters, located)
  local lines, used, records = {}, {}, {}
  local current

  -- A template's helpers are emitted as it runs, so they come before its own text.
  local function append(name, environment)
    local own = {}
    template.render(name, environment, own, located, "")
    own[#own + 1] = ""
    table.move(own, 1, #own, #lines + 1, lines)
  end

  local function use(name, template_name, names)
    if not used[name] then
      used[name], names.name = true, name
      append(template_name, template.extend(current, names))
    end
    return name
  end

  local serial = parameters[program.members[1].strategy].deal == "runs"
  local base = template.environment(util.merged(new_helpers(use, serial), {
    use = use, ipairs = ipairs, tonumber = tonumber, math = math, table = table,
    serial = serial, needs_f64 = program.needs_f64,
  }))
  append("common/prelude.cl", base)

  for index, kernel in ipairs(program.members) do
    local profile, family = parameters[kernel.strategy], kernel.family
    local lanes = lanes_of(kernel, profile)
    -- A template may correct its record, with the tile that it chose for example.
    records[index] = { name = kernel.name, strategy = kernel.strategy, revision = strategies[kernel.strategy].revision,
      lanes = lanes, run = profile.run, unroll = profile.unroll, tile = 0, waves = profile.waves,
      stream_bytes = profile.stream_bytes, serial = serial }
    current = template.extend(base, { profile = profile })
    append(strategies[kernel.strategy].template, template.extend(current, {
      kernel = records[index], family = family, variant = kernel.variant, lanes = lanes, inputs = family.inputs,
      operands = { { name = "out", type = family.output }, table.unpack(family.inputs) },
    }))
  end
  return table.concat(lines, "\n"), records
end

-- With `split` each kernel gets a program. With `located` only that program is made.
function programs.generate(kernels, parameters, split, located)
  return util.map(group_kernels(kernels, parameters, split and 1), function(program)
    if located and program.name ~= located then
      return nil
    end
    program.source, program.kernels = expand(program, parameters, located)
    -- In an op with no f64, a literal such as 0.5 must not drag the arithmetic into double.
    program.options = "-cl-std=CL1.2" .. (program.needs_f64 and "" or " -cl-single-precision-constant")
    return program
  end)
end

return programs
