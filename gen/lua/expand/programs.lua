-- Makes a program for each kernel. Sharing programs would build a quarter faster on PoCL, but that driver loads a
-- program's kernels all at once, at 3 ms or more each.

local engines = require("engines")
local expand = require("expand.program")
local family_lanes = require("lib.family").lanes
local host = require("host")
local util = require("lib.util")

-- The numbers that the planner and the template must agree on.
local function traits_of(algorithm, family, profile, variant)
  local usual = { lanes = algorithm.scalar and 1 or family_lanes(family, profile), run = profile.run,
    unroll = profile.unroll, tile = 0 }
  return util.merged(usual, algorithm.traits and algorithm.traits(family, profile, variant) or {})
end

-- Many tables differ only in numbers that no template reads, and then share their source.
local sources = {}

local function source_of(program, algorithm, located)
  local key = { program.name }
  for _, name in ipairs(util.sorted_keys(program.profile)) do
    key[#key + 1] = name ~= "group" and name ~= "waves" and program.profile[name] or nil
  end
  key = located and {} or table.concat(key, " ")
  sources[key] = sources[key] or expand(program, algorithm, located)
  return sources[key]
end

local function program_of(kernel, profile, located)
  local engine, algorithm = engines.strategies[kernel.strategy].engine, engines.algorithm(kernel.strategy, profile)
  local on_cpu, origin = profile.deal == "runs", kernel.insisted_at
  local family = engine.specialise and engine.specialise(kernel.family, on_cpu) or kernel.family
  if not engines.suits(kernel, profile) then
    return nil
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
    -- In an op with no f64, a literal such as 0.5 must not drag the arithmetic into double.
    options = "-cl-std=CL1.2" .. (family.needs_f64 and "" or " -cl-single-precision-constant")
      .. (algorithm.architecture and " -DKILN_ARCHITECTURE=" .. algorithm.architecture or ""),
    -- With no folder, so that the bundle does not depend on where it was built.
    origin = origin and ("%s:%d"):format(origin.file:match("[^/]*$"), origin.line),
    group = traits.group or profile.group,
    needs_f64 = family.needs_f64,
    kernels = { util.merged(traits, { name = name, strategy = kernel.strategy, revision = algorithm.revision,
      waves = profile.waves, stream_bytes = profile.stream_bytes, serial = on_cpu }) },
  }
end

-- With `located`, only the program of that name is made, with #line marks.
return function(kernels, parameters, located)
  return util.map(util.sorted_keys(kernels), function(key)
    return program_of(kernels[key], parameters[kernels[key].strategy], located)
  end)
end
