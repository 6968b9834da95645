-- What gen/generate/generator.c calls. It keeps one manifest and the profiles between calls.

local catalog = require("catalog")
local profiles = require("profiles")
local programs = require("expand.programs")
local read_manifest = require("manifest.read")

local generator = {}
local request, tables, targets
local expanded = {}

-- Files are { text, path }. `forced` is nil, a profile's name, or a file.
function generator.load(manifest, tuning_files, forced)
  tuning_files[#tuning_files + 1] = type(forced) == "table" and forced or nil
  tables = profiles.load(tuning_files)
  targets = profiles.targets(tables, forced)
  request = read_manifest(manifest.text, manifest.path)
end

function generator.catalog()
  return catalog(request, targets)
end

-- `target` counts from 0. `located` names one program to expand with #line marks.
function generator.programs(target, located)
  expanded[#expanded + 1] = tables[targets[target + 1].index]
  return programs(request.kernels, profiles.resolve(tables, targets[target + 1].index), located)
end

function generator.unused_tables()
  return table.concat(profiles.unused(tables, expanded), ", ")
end

function generator.tune(target, device, measure)
  return require("tune.search")(request, device, measure, function(override)
    return profiles.resolve(tables, targets[target + 1].index, override)
  end)
end

return generator
