-- Expands each kernel's template into a program of its own. Sharing programs would build a quarter
-- faster on PoCL, but that driver loads a program's kernels all at once, at 3 ms or more each.

local new_helpers = require("common.helpers")
local strategies = require("strategies")
local template = require("template")
local util = require("util")

local function lanes_of(kernel, profile)
  local strategy = strategies[kernel.strategy]
  local size = kernel.family.output and kernel.family.output.size or 1
  for index, input in ipairs(kernel.family.inputs) do
    size = math.max(size, input.type.size // (index >= (strategy.wide_from or math.huge) and 2 or 1))
  end
  -- Compilers handle a comparison's mask badly once it spans two of a CPU's registers.
  if profile.deal == "runs" and kernel.family.reduction and kernel.family.reduction.rule == "index" then
    size = 8
  end
  return strategy.scalar and 1 or math.max(2, math.min(16, profile.vector_bytes // size))
end

-- `record` is the kernel's entry in the catalog. A template may correct it, with the tile that it
-- chose for example.
local function expand(kernel, profile, record, located)
  local lines, used, environment = {}, {}, nil

  -- A template's helpers are emitted as it runs, so they come before its own text.
  local function append(name, names)
    local own = {}
    template.render(name, template.extend(environment, names), own, located, "")
    own[#own + 1] = ""
    table.move(own, 1, #own, #lines + 1, lines)
  end

  local function use(name, template_name, names)
    if not used[name] then
      used[name], names.name = true, name
      append(template_name, names)
    end
    return name
  end

  local family = kernel.family
  local word = not record.serial and family.reduction and family.reduction.word_lane
  if word and not family.finishes then
    family = util.merged(family, { reduction = util.merged(family.reduction, { operand = word, lane = word }) })
  end
  environment = template.environment(util.merged(new_helpers(use, record.serial), {
    use = use, ipairs = ipairs, tonumber = tonumber, math = math, table = table, profile = profile,
    serial = record.serial,
  }))
  append("common/prelude.cl", { needs_f64 = family.needs_f64 })
  local strategy = strategies[kernel.strategy]
  append(record.serial and strategy.serial or strategy.template, {
    kernel = record, family = family, variant = kernel.variant, lanes = record.lanes, inputs = family.inputs,
    operands = { { name = "out", type = family.output }, table.unpack(family.inputs) },
  })
  return table.concat(lines, "\n")
end

-- With `located`, only the program of that name is made, with #line marks.
return function(kernels, parameters, located)
  return util.map(located and { located } or util.sorted_keys(kernels), function(name)
    local kernel = kernels[name]
    local profile, needs_f64, origin = parameters[kernel.strategy], kernel.family.needs_f64, kernel.insisted_at
    local record = { name = name, strategy = kernel.strategy, revision = strategies[kernel.strategy].revision,
      lanes = lanes_of(kernel, profile), run = profile.run, unroll = profile.unroll, tile = 0, waves = profile.waves,
      stream_bytes = profile.stream_bytes, serial = profile.deal == "runs" }
    return {
      name = name,
      source = expand(kernel, profile, record, located),
      -- In an op with no f64, a literal such as 0.5 must not drag the arithmetic into double.
      options = "-cl-std=CL1.2" .. (needs_f64 and "" or " -cl-single-precision-constant"),
      origin = origin and ("%s:%d"):format(origin.file, origin.line),
      group = profile.group,
      needs_f64 = needs_f64,
      kernels = { record },
    }
  end)
end
