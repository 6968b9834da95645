-- Runs a manifest. Its globals are a function for each built-in op, one for each engine that takes users' ops
-- or a list of built-in ones, and `pipeline`, `include` and `weights`.

local declare_indexed = require("indexed.declare")
local declare_pipeline = require("pipeline.declare")
local engines = require("engines")
local library = require("library.ops")
local nearest = require("manifest.nearest")
local new_entry = require("manifest.entry")
local new_files = require("manifest.files")
local new_request = require("request.request")
local read_weights = require("pipeline.weights")
local sandbox = require("sandbox")
local util = require("lib.util")

local function add_listed(request, entry, engine)
  entry:allow("ops", "types", "strategies", "optional")
  for _, name in ipairs(entry:strings("ops")) do
    if not engine.ops[name:lower()] then
      entry:fail(name, 'unknown %s "%s"; the %ss are %s', engine.noun, name, engine.noun,
        table.concat(util.sorted_keys(engine.ops), ", "))
    end
    request:add_built_in(entry, engine.ops[name:lower()])
  end
end

local function add_own(request, entry, engine, name)
  if entry.fields.over ~= nil or entry.fields.across ~= nil then
    return request:add_pipeline(entry, declare_indexed(entry, name, engine.name == "reduce"))
  end
  for _, key in ipairs({ "border", "finish", "interpolate", "outputs", "sizes" }) do
    if entry.fields[key] ~= nil then
      entry:fail(key, '%s is for an indexed op, which has over = "..."', key)
    end
  end
  request:add_own(entry, engine, name)
end

local function explain_unknown(name, globals)
  if rawget(globals, name:lower()) then
    return ('unknown name "%s"; write it in lower case'):format(name)
  end
  local near = nearest(name:lower(), util.sorted_keys(util.merged(engines.ops, library)))
  return ('unknown name "%s"; %s'):format(name,
    #near > 0 and "did you mean " .. table.concat(near, " or ") .. "?" or "it is no op, and strings need quotes")
end

return function(text, path)
  local request, files = new_request(), new_files(text, path)
  local function entry_at(origin, what, fields)
    return new_entry(files.sources[origin.file] or files.sources[path], origin.line, what, fields)
  end

  local globals, unfinished = {}, nil
  local function check_finished()
    if unfinished then
      unfinished:fail(nil, "%s needs a table of fields after its name", unfinished.what)
    end
  end
  -- For KIND "name" { ... }, which is two calls.
  local function declare(kind, name, add)
    check_finished()
    local origin, what = sandbox.here(), ('%s "%s"'):format(kind, name:sub(1, 80))
    unfinished = entry_at(origin, what, {})
    return function(fields)
      unfinished = nil
      add(entry_at(origin, what, fields))
    end
  end

  for name, op in pairs(engines.ops) do
    globals[name] = function(fields)
      local entry = entry_at(sandbox.here(), name, fields)
      entry:allow("types", "strategies", "optional", table.unpack(op.fields or {}))
      request:add_built_in(entry, op)
    end
  end
  for name, op in pairs(library) do
    globals[name] = function(fields)
      local entry = entry_at(sandbox.here(), name, fields)
      if op.only_in_pipelines then
        entry:fail(nil, "%s can be used only in a pipeline's body, as op.%s", name, name)
      end
      request:add_from_library(entry, op)
    end
  end
  for _, engine in ipairs(engines.list) do
    globals[engine.name] = (engine.own or engine.noun) and function(first)
      if engine.own and type(first) == "string" then
        return declare(engine.name, first, function(entry) add_own(request, entry, engine, first) end)
      elseif not engine.noun then
        error(('%s needs a name, as in %s "name" { ... }'):format(engine.name, engine.name), 2)
      end
      add_listed(request, entry_at(sandbox.here(), engine.name, first), engine)
    end or globals[engine.name]
  end

  function globals.pipeline(name)
    if type(name) ~= "string" then
      error('pipeline needs a name, as in pipeline "name" { ... }', 2)
    end
    return declare("pipeline", name, function(entry) request:add_pipeline(entry, declare_pipeline(entry, name)) end)
  end
  function globals.include(name)
    return files:include(name, globals)
  end
  function globals.weights(name)
    local origin = sandbox.here()
    return read_weights(files:find(name, origin, "weights"), origin)
  end

  sandbox.run(text, path, globals, function(name)
    return explain_unknown(name, globals)
  end)
  check_finished()
  if request.kernel_count == 0 and not next(request.pipelines) and not next(request.forms) then
    error(path .. ': the manifest names no kernels; try mul { types = { "f32" } }', 0)
  end
  return request, files
end
