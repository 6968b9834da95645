-- Makes a program for each kernel. Sharing programs would build a quarter faster on PoCL, but that driver loads a
-- program's kernels all at once, at 3 ms or more each.

local costs = require("costs")
local engines = require("engines")
local expand = require("expand.program")
local family_lanes = require("lib.family").lanes
local features = require("features")
local host = require("host")
local util = require("lib.util")

-- The numbers that the planner and the template must agree on.
local function traits_of(algorithm, family, profile, variant)
  local traits = { lanes = algorithm.scalar and 1 or family_lanes(family, profile), run = profile.run,
    unroll = profile.unroll, tile = 0 }
  if algorithm.traits then
    return util.merged(traits, algorithm.traits(family, profile, variant))
  end
  return traits
end

local function costs_of(algorithm, profile)
  local by_number = { [costs.products_per_element] = profile.products_per_element }
  for _, name in ipairs(algorithm.costs or {}) do
    by_number[costs[name]] = profile[name]
  end
  return by_number
end

local function build_options(algorithm, family, traits)
  local options = { "-cl-std=CL1.2" }
  -- In an op with no f64, a literal such as 0.5 must not drag the arithmetic into double.
  if not family.needs_f64 then
    table.insert(options, "-cl-single-precision-constant")
  end
  for _, name in ipairs(algorithm.features or {}) do
    if features[name].architecture then
      table.insert(options, "-DKILN_ARCHITECTURE=" .. features[name].architecture)
    end
  end
  if traits.most_registers then
    table.insert(options, "-DKILN_MOST_REGISTERS=" .. traits.most_registers)
  end
  return table.concat(options, " ")
end

-- Many tables differ only in numbers that no template reads, and then share their source. Traits may follow from those.
local sources = {}

local function source_of(program, algorithm, located)
  if located then
    return expand(program, algorithm, located)
  end
  local words = util.joined({ program.name }, util.sorted_keys(program.profile.features))
  for _, name in ipairs(util.sorted_keys(program.profile)) do
    if name ~= "group" and name ~= "waves" and name ~= "features" and not costs[name] then
      table.insert(words, tostring(program.profile[name]))
    end
  end
  for _, name in ipairs(util.sorted_keys(program.traits)) do
    if type(program.traits[name]) ~= "table" then
      table.insert(words, tostring(program.traits[name]))
    end
  end
  local key = table.concat(words, " ")
  sources[key] = sources[key] or expand(program, algorithm)
  return sources[key]
end

local function program_of(kernel, profile, located)
  local engine, algorithm = engines.strategies[kernel.strategy].engine, engines.algorithm(kernel.strategy, profile)
  if not engines.suits(kernel, profile) then
    return nil
  end
  local on_cpu, origin, family = profile.on_cpu, kernel.insisted_at, kernel.family
  if engine.specialise then
    family = engine.specialise(family, on_cpu) or family
  end
  local name = host.kernel_name(family.name, kernel.strategy, kernel.variant or 0, algorithm.revision)
  if located and located ~= name then
    return nil
  end
  local traits = traits_of(algorithm, family, profile, kernel.variant)
  return {
    name = name,
    source = source_of({ name = name, family = family, variant = kernel.variant, traits = traits, profile = profile,
      on_cpu = on_cpu }, algorithm, located),
    options = build_options(algorithm, family, traits),
    -- With no folder, so that the bundle does not depend on where it was built.
    origin = origin and ("%s:%d"):format(origin.file:match("[^/]*$"), origin.line),
    group = traits.group or profile.group,
    needs_f64 = family.needs_f64,
    kernels = { util.merged(traits, traits.record or {}, { name = name, strategy = kernel.strategy,
      revision = algorithm.revision, waves = profile.waves, stream_bytes = profile.stream_bytes, for_cpu = on_cpu,
      costs = costs_of(algorithm, profile) }) },
  }
end

-- With `located`, only the program of that name is made, with #line marks.
return function(kernels, parameters, located)
  return util.map(util.sorted_keys(kernels), function(key)
    return program_of(kernels[key], parameters[kernels[key].strategy], located)
  end)
end
