-- What the commands reach through generator_call. It keeps one manifest and the profiles between calls.

local catalog = require("catalog")
local add_kernels = require("pipeline.kernels")
local checks = require("pipeline.checks")
local fuse = require("fusion.fuse")
local pipeline_rows = require("pipeline.records")
local profiles = require("profiles")
local programs = require("expand.programs")
local read_manifest = require("request.read")
local share_tied_tables = require("graph.tied")
local util = require("lib.util")

local generator = {}
local request, files, tables, targets
local expanded = {}

-- Files are { text, path }. `forced` is nil, a profile's name, or a file.
function generator.load(manifest, tuning_files, forced)
  if type(forced) == "table" then
    table.insert(tuning_files, forced)
  end
  tables = profiles.load(tuning_files)
  targets = profiles.targets(tables, forced)
  request, files = read_manifest(manifest.text, manifest.path)
end

local function relative(path)
  return files.sources[path].relative
end

-- Fusing is the generator's own work, so it comes after the limits on a manifest's time and memory.
function generator.catalog()
  local fused_ops = {}
  local pipelines = util.map(request:all_pipelines(), function(pipeline)
    share_tied_tables(pipeline)
    local unfused = checks.before_fusion(pipeline)
    local graph = fuse(pipeline, fused_ops)
    checks.after_fusion(pipeline, unfused, graph)
    add_kernels(pipeline, graph, request)
    return pipeline_rows(pipeline, graph, relative)
  end)
  return util.merged(catalog(request, targets), { pipelines = pipelines })
end

-- Whether the build should say so if a pipeline fits none of the sizes that it tries.
function generator.warns(name)
  return request.pipelines[name][1].warns ~= false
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
