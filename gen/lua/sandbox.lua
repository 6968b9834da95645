-- Runs users' Lua with no way to reach files, processes, modules or the generator itself.

local ordered = require("manifest.ordered")

local sandbox = {}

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

-- `explain` turns an unknown global's name into the message for it.
function sandbox.run(text, path, globals, explain)
  if text:find("^\xFF\xFE") or text:find("^\xFE\xFF") or text:find("\0", 1, true) then
    error(path .. ": this is UTF-16 or binary data; save it as UTF-8", 0)
  end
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
  -- Lua shortens a long chunk name in its messages, so the path is put back afterwards.
  local chunk, problem = load((text:gsub("^\xEF\xBB\xBF", "")), "=\1", "t", globals)
  local ok, result = false, problem
  if chunk then
    ok, result = pcall(chunk)
  end
  if ok then
    return result
  end
  result = type(result) == "string" and result or "stopped with an error that is not a message"
  if result == "not enough memory" then
    result = "needs more memory than the limit of 64 MiB"
  end
  local located = result:sub(1, #path + 1) == path .. ":"
  error(result:sub(1, 1) == "\1" and path .. result:sub(2) or located and result or path .. ": " .. result, 0)
end

-- The line of the user's file that is running.
function sandbox.current_line()
  for level = 2, 16 do
    local frame = debug.getinfo(level, "Sl")
    if frame and frame.source == "=\1" then
      return frame.currentline
    end
  end
  return 1
end

return sandbox
