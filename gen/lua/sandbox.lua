-- Runs users' Lua with no way to reach files, processes, modules or the generator itself.

local ordered = require("ordered_pairs")

local sandbox = {}

-- Lua shortens a long chunk name in its messages, so a chunk is named \1 and its number in this list.
local paths = {}

local function copy(library, ...)
  local result = {}
  for name, value in pairs(library) do
    result[name] = value
  end
  for _, name in ipairs({ ... }) do
    result[name] = nil
  end
  return result
end

function sandbox.load(text, path, globals)
  paths[#paths + 1] = path
  if text:find("^\xFF\xFE") or text:find("^\xFE\xFF") or text:find("\0", 1, true) then
    error(path .. ": this is UTF-16 or binary data; save it as UTF-8", 0)
  end
  local chunk, problem = load((text:gsub("^\xEF\xBB\xBF", "")), "=\1" .. #paths, "t", globals)
  return chunk or error(problem, 0)
end

local function with_path(message, main)
  local number, rest = message:match("^\1(%d+)(.*)$")
  if number and paths[tonumber(number)] then
    return paths[tonumber(number)] .. rest
  end
  for _, path in ipairs(paths) do
    if message:sub(1, #path + 1) == path .. ":" then
      return message
    end
  end
  return main .. ": " .. message
end

-- `explain` turns an unknown global's name into the message for it.
function sandbox.run(text, path, globals, explain)
  local names = {}
  for name, value in pairs(globals) do
    names[value] = name
  end
  globals.next, globals.pairs = ordered(names)
  -- There is no pcall, which could swallow the error that ends a run past its limits.
  for _, name in ipairs({ "assert", "error", "ipairs", "select", "tonumber", "tostring", "type" }) do
    globals[name] = _G[name]
  end
  globals.string, globals.table = copy(string, "dump"), copy(table)
  globals.math = copy(math, "random", "randomseed")
  setmetatable(globals, {
    __index = function(_, name)
      error(explain(tostring(name)), 2)
    end,
  })
  local ok, result = pcall(function()
    return (sandbox.load(text, path, globals)())
  end)
  if ok then
    return result
  end
  result = type(result) == "string" and result or "stopped with an error that is not a message"
  if result == "not enough memory" then
    result = "needs more memory than its limit, which starts at 64 MiB"
  end
  error(with_path(result, path), 0)
end

-- The `file` and `line` of the user's Lua that is running.
function sandbox.here()
  for level = 2, 16 do
    local frame = debug.getinfo(level, "Sl")
    local path = frame and paths[tonumber(frame.source:match("^=\1(%d+)$") or 0)]
    if path then
      return { file = path, line = frame.currentline }
    end
  end
  return { file = paths[#paths], line = 1 }
end

function sandbox.fail(origin, format, ...)
  error(("%s:%d: " .. format):format(origin.file, origin.line, ...), 0)
end

return sandbox
