-- The template engine. A line that starts with % is Lua, and ${...} inserts a value. Each template
-- line becomes one line of Lua, so an error names the template's own line.

local host = require("host")

local template = {}
local compiled = {}

-- The first } that ends a whole expression. If none does, Lua will report the line's mistake.
local function closing_brace(line, from)
  for position in line:gmatch("()}", from) do
    if load("return " .. line:sub(from, position - 1)) then
      return position
    end
  end
  return #line + 1
end

local function translate(line, number)
  local indent, code = line:match("^(%s*)%%(.*)$")
  if code then
    local arguments = code:match("^%s*include%((.*)%)%s*$")
    return arguments and ("_include(%q, %s)"):format(indent, arguments) or code
  end
  local parts, from = {}, 1
  while line:find("${", from, true) do
    local start = line:find("${", from, true)
    local close = closing_brace(line, start + 2)
    local value = line:sub(start + 2, close - 1)
    parts[#parts + 1] = ("%q .. _text((%s), %q)"):format(line:sub(from, start - 1), value, value)
    from = close + 1
  end
  parts[#parts + 1] = ("%q"):format(line:sub(from))
  return (";_emit(%s, %d)"):format(table.concat(parts, " .. "), number)
end

local function compile(name)
  local text, path = host.read_template(name)
  local lines = {}
  for line in text:gsub("^\xEF\xBB\xBF", ""):gsub("\r?\n$", ""):gmatch("[^\n]*") do
    lines[#lines + 1] = translate(line:gsub("\r$", ""), #lines + 1)
  end
  local source = "local _ENV, _emit, _text, _include, origin = ... " .. table.concat(lines, "\n")
  local chunk, problem = load(source, "@" .. path, "t")
  compiled[name] = { chunk = chunk or error(problem, 0), path = path }
  return compiled[name]
end

local function text(value, source)
  if type(value) ~= "string" and type(value) ~= "number" then
    error(("${%s} is %s"):format(source, value == nil and "nil" or "a " .. type(value)), 2)
  end
  return value
end

-- An environment in which a name that nothing defines is an error.
function template.environment(names)
  return setmetatable(names, {
    __index = function(_, name)
      error(("unknown name '%s'"):format(name), 2)
    end,
  })
end

function template.extend(environment, names)
  return setmetatable(names or {}, { __index = environment })
end

-- Appends the template's lines to `lines`. With `located`, each comes after a #line that names
-- where it was written: the template, or what the template last passed to `origin`.
function template.render(name, environment, lines, located, indent)
  local entry = compiled[name] or compile(name)
  local next_origin

  local function emit(line, number)
    if located then
      local from = next_origin or { file = entry.path, line = number }
      lines[#lines + 1] = ('#line %d "%s"'):format(from.line, (from.file:gsub('[%c"\\]', "_")))
    end
    next_origin = nil
    lines[#lines + 1] = line ~= "" and indent .. line or line
  end

  local function include(more_indent, other, names)
    if not compiled[other] and not pcall(host.read_template, other) then
      error(('there is no template "%s"'):format(other), 2)
    end
    template.render(other, template.extend(environment, names), lines, located, indent .. more_indent)
  end

  entry.chunk(environment, emit, text, include, function(from)
    next_origin = from
  end)
end

return template
