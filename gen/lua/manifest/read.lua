-- Runs a manifest. Its globals are a function for each built-in op, and one for each engine that takes users' ops
-- or a list of built-in ones.

local engines = require("engines")
local nearest = require("manifest.nearest")
local new_entry = require("manifest.entry")
local new_request = require("manifest.request")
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

local function explain_unknown(name, globals)
  local op = engines.ops[name:lower()]
  if op and op.listed_by then
    return ('%s is a %s: write %s { ops = { "%s" }, types = { ... } }'):format(name, op.noun, op.listed_by, op.name)
  elseif rawget(globals, name:lower()) then
    return ('unknown name "%s"; write it in lower case'):format(name)
  end
  local near = nearest(name:lower(), util.sorted_keys(engines.ops))
  return ('unknown name "%s"; %s'):format(name,
    #near > 0 and "did you mean " .. table.concat(near, " or ") .. "?" or "it is no op, and strings need quotes")
end

return function(text, path)
  local request, source = new_request(), { file = path, lines = {} }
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
    local line, what = sandbox.current_line(), ('%s "%s"'):format(engine.name, name:sub(1, 80))
    unfinished = new_entry(source, line, what, {})
    return function(fields)
      unfinished = nil
      request:add_own(new_entry(source, line, what, fields), engine, name)
    end
  end

  for name, op in pairs(engines.ops) do
    globals[name] = not op.listed_by and function(fields)
      local entry = new_entry(source, sandbox.current_line(), name, fields)
      entry:allow("types", "strategies", "optional", table.unpack(op.fields or {}))
      request:add_built_in(entry, op)
    end or nil
  end
  for _, engine in ipairs(engines.list) do
    globals[engine.name] = (engine.own or engine.noun) and function(first)
      if engine.own and type(first) == "string" then
        return declare(engine, first)
      elseif not engine.noun then
        error(('%s needs a name, as in %s "name" { ... }'):format(engine.name, engine.name), 2)
      end
      add_listed(request, new_entry(source, sandbox.current_line(), engine.name, first), engine)
    end or globals[engine.name]
  end

  sandbox.run(text, path, globals, function(name)
    return explain_unknown(name, globals)
  end)
  check_finished()
  if request.kernel_count == 0 then
    error(path .. ': the manifest names no kernels; try mul { types = { "f32" } }', 0)
  end
  return request
end
