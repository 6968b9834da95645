-- Drops from a program the declarations and constants that its kernel does not use. Templates can then offer a whole
-- set of functions, and a change to one leaves the other kernels' source and cache keys alone.
--
-- Blank lines outside braces separate the declarations, and each comes before its uses.

local expression = require("lib.expression")

local facts = {}

-- What a line does to the depth of braces, the names in it, and the constant that it declares alone, if any.
local function read(line)
  if not facts[line] then
    local code, names = line:gsub("//.*", ""), {}
    for name in code:gmatch("[%a_][%w_]*") do
      names[#names + 1] = name
    end
    local constant = code:match("^%s*const [%w_]+ ([%w_]+) = .*;$")
    facts[line] = { code = code, names = names, is_blank = not line:find("%S"),
      depth = expression.open_braces(code),
      constant = constant and not code:gsub("%b()", ""):gsub("%b{}", ""):find(",") and constant }
  end
  return facts[line]
end

local function split(lines)
  local declarations, depth = { {} }, 0
  for _, line in ipairs(lines) do
    depth = depth + read(line).depth
    if depth == 0 and read(line).is_blank then
      declarations[#declarations + 1] = {}
    else
      table.insert(declarations[#declarations], line)
    end
  end
  return declarations
end

-- The macro that an #if defines, if its branches do nothing else.
local function conditional_macro(declaration, first)
  local macro
  for index = first, #declaration do
    local line = declaration[index]
    local defined = line:match("^#define ([%w_]+)")
    if defined then
      if macro and defined ~= macro then
        return nil
      end
      macro = defined
    elseif not (line:find("^#if") or line == "#else" or line == "#endif") then
      return nil
    end
  end
  return macro
end

-- Whether later code refers to the declaration. What is not a known form of declaration, the kernel too, is kept.
local function is_needed(declaration, used)
  local first = 1
  while declaration[first] and not read(declaration[first]).code:find("%S") do
    first = first + 1
  end
  local opening, closing = declaration[first], declaration[#declaration]
  if not opening then
    return false
  elseif opening:find("^enum {") then
    for name in table.concat(declaration):gmatch("%f[%w_]%u[%u_]+") do
      if used[name] then
        return true
      end
    end
    return false
  end
  local name = opening:match("^#define ([%w_]+)")
  if opening:find("^#if") then
    name = conditional_macro(declaration, first)
  elseif opening:find("^typedef ") then
    name = closing:match("([%w_]+);$")
  elseif opening:find("^INLINE ") or opening:find("^static ") then
    name = opening:gsub("__attribute__%b()", ""):match("([%w_]+)%(")
  end
  return not name or used[name]
end

-- Goes backwards, so that each line's uses are known when it is reached. The result is reversed too.
local function keep_lines(declaration, used, kept)
  local used_here = {}
  for index = #declaration, 1, -1 do
    local line = read(declaration[index])
    if not line.constant or used_here[line.constant] then
      kept[#kept + 1] = declaration[index]
      for _, name in ipairs(line.names) do
        used[name], used_here[name] = true, true
      end
    end
  end
end

return function(lines)
  local declarations, used, reversed, result = split(lines), {}, {}, {}
  for index = #declarations, 1, -1 do
    if is_needed(declarations[index], used) then
      if #reversed > 0 then
        table.insert(reversed, "")
      end
      keep_lines(declarations[index], used, reversed)
    end
  end
  for index, line in ipairs(reversed) do
    result[#reversed + 1 - index] = line
  end
  return result
end
