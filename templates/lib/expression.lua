-- Takes users' expressions apart, as far as the generator needs to. Only the compiler parses them whole.

local util = require("lib.util")

local expression = {}

-- Splits at each of the `marks` that stands outside parentheses. Also gives the mark before each part.
function expression.split(text, marks)
  local parts, before, depth, start = {}, { "" }, 0, 1
  for position, mark in text:gmatch("()([()" .. marks .. "])") do
    if mark == "(" then
      depth = depth + 1
    elseif mark == ")" then
      depth = depth - 1
    elseif depth == 0 then
      parts[#parts + 1], before[#before + 1], start = text:sub(start, position - 1), mark, position + 1
    end
  end
  parts[#parts + 1] = text:sub(start)
  return util.map(parts, function(part) return part:match("^%s*(.-)%s*$") end), before
end

-- How many more braces the code opens than it closes.
function expression.open_braces(code)
  return select(2, code:gsub("{", "")) - select(2, code:gsub("}", ""))
end

local function arguments_of(list)
  local inside = list:match("%((.*)%)")
  return inside:find("%S") and expression.split(inside, ",") or {}
end

-- Calls `replace(name, arguments)` for each name, with the list of its arguments if it is called. That returns nil or
-- the name's new text, and then true if the text stands for the arguments too.
function expression.rewrite(text, replace)
  local parts, from = {}, 1
  while true do
    local start, stop, dot, word = text:find("(%.? *)([%w_]+)", from)
    if not start then
      return table.concat(parts) .. text:sub(from)
    end
    local list, new, is_whole = text:match("^ *%b()", stop + 1), nil, nil
    if not dot:find(".", 1, true) and not word:find("^%d") then
      new, is_whole = replace(word, list and arguments_of(list))
    end
    parts[#parts + 1] = text:sub(from, start - 1) .. dot .. (new or word)
    from = stop + 1 + (is_whole and #list or 0)
  end
end

function expression.names(text)
  local list = {}
  expression.rewrite(text, function(name)
    list[#list + 1] = name
  end)
  return list
end

-- Whether it is a cast to a float type, or any constant but the limit of an integer type.
local function may_name_float(name)
  if name:find("float") or name:find("double") then
    return true
  end
  return name:find("^%u[%u%d_]+$") and not name:find("^U?[CSIL]%u+_M[AI][XN]$")
end

-- Every float comes from an operand, a literal, a cast or a constant. `is_float` has true or false for each operand.
function expression.may_be_float(text, is_float)
  for _, name in ipairs(expression.names(text)) do
    if is_float[name] or (is_float[name] == nil and may_name_float(name)) then
      return true
    end
  end
  return text:find("%f[%w_]%d+%.") or text:find("%.%d") or text:find("%f[%w_]%d+[eE]")
    or text:find("%f[%w_]0[xX][%x.]+[pP]")
end

return expression
