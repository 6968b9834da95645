-- The template engine. A line that starts with % is Lua, and ${...} inserts a value. `% takes(a, b)` states the
-- template's inputs, which it may use on any line. Each template line becomes one line of Lua, so an error names
-- the template's own line.

local template = {}

-- The first } that ends a whole expression. If none does, Lua will report the line's mistake.
local function closing_brace(line, from)
  for position in line:gmatch("()}", from) do
    if load("return " .. line:sub(from, position - 1)) then
      return position
    end
  end
  return #line + 1
end

local function translate_text(line, number)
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

-- The Lua that a template's text stands for. It is called with _emit, _text and _take.
function template.translate(text)
  local lines, opening = {}, "local _emit, _text, _take = ... "
  for line in text:gsub("^\xEF\xBB\xBF", ""):gsub("\r", ""):gsub("\n$", ""):gmatch("[^\n]*") do
    local code = line:match("^%s*%%(.*)$")
    local inputs = code and code:match("^%s*takes%((.*)%)%s*$")
    if inputs and inputs ~= "" then
      opening = opening .. ("local %s = _take(%q) "):format(inputs, inputs)
    end
    if inputs then
      table.insert(lines, "")
    else
      table.insert(lines, code or translate_text(line, #lines + 1))
    end
  end
  return opening .. table.concat(lines, "\n")
end

local function as_text(value, source)
  local kind = type(value)
  if kind ~= "string" and kind ~= "number" and not (getmetatable(value) or {}).__tostring then
    error(("${%s} is %s"):format(source, value == nil and "nil" or "a " .. kind), 2)
  end
  return tostring(value)
end

-- Returns a function(helpers, inputs, emit) that runs the template, and calls emit(line, number) for each line of
-- output. The helpers are its globals, and a name that nothing defines is an error.
function template.compile(text, path)
  local chunk, problem = load("local _ENV = select(4, ...) " .. template.translate(text), "@" .. path, "t")
  if not chunk then
    error(problem, 0)
  end
  return function(helpers, inputs, emit)
    chunk(emit, as_text, function(names)
      local values, count = {}, 0
      for name in names:gmatch("[%w_]+") do
        if inputs[name] == nil then
          error(("%s takes %s, which it was not given"):format(path, name), 0)
        end
        count = count + 1
        values[count] = inputs[name]
      end
      return table.unpack(values, 1, count)
    end, helpers)
  end
end

function template.new_helpers()
  return setmetatable({}, {
    __index = function(_, name)
      error(("unknown name '%s'"):format(name), 2)
    end,
  })
end

return template
