-- One entry of a manifest: checks its fields, and reports a mistake at the line that holds it.

local engines = require("engines")
local types = require("types")
local util = require("lib.util")

local MAX_EXPRESSION, MAX_NESTING = 4096, 64

local Entry = {}
Entry.__index = Entry

-- Lua knows only the line on which a call starts, so `culprit` is looked for from there on.
function Entry:origin(culprit)
  local first_line = type(culprit) == "string" and culprit:match("[^\r\n]+")
  for line = self.line, first_line and math.min(#self.lines, self.line + 200) or 0 do
    for _, form in ipairs({ '"' .. first_line, "'" .. first_line, "[[" .. first_line, first_line .. " " }) do
      if self.lines[line]:find(form, 1, true) then
        return { file = self.file, line = line }
      end
    end
  end
  return { file = self.file, line = self.line }
end

function Entry:fail(culprit, format, ...)
  local origin = self:origin(culprit)
  error(("%s:%d: " .. format):format(origin.file, origin.line, ...), 0)
end

function Entry:warn(culprit, format, ...)
  local origin = self:origin(culprit)
  io.stderr:write(("%s:%d: warning: " .. format .. "\n"):format(origin.file, origin.line, ...))
end

function Entry:allow(...)
  local allowed = util.set({ ... })
  for _, key in ipairs(util.sorted_keys(self.fields)) do
    if not allowed[key] then
      self:fail(key, '%s has no field "%s"; its fields are %s', self.what, key, table.concat({ ... }, ", "))
    end
  end
end

function Entry:string(key)
  local value = self.fields[key]
  if type(value) ~= "string" then
    self:fail(key, '%s needs %s = "..."', self.what, key)
  end
  return value
end

local function is_list_of_strings(value)
  if type(value) ~= "table" then
    return false
  end
  for _, item in pairs(value) do
    if type(item) ~= "string" then
      return false
    end
  end
  return util.count(value) == #value
end

-- A list of strings. One string counts as a list of one.
function Entry:strings(key, may_be_empty)
  local list = self.fields[key]
  if type(list) == "string" then
    return { list }
  elseif list == nil and may_be_empty then
    return {}
  elseif not is_list_of_strings(list) or (#list == 0 and not may_be_empty) then
    self:fail(key, '%s needs %s = { "...", ... }, a list of strings', self.what, key)
  end
  return list
end

function Entry:flag(key)
  local value = self.fields[key]
  if value ~= nil and type(value) ~= "boolean" then
    self:fail(key, "%s must be true or false", key)
  end
  return value == true
end

-- `within` is the string that the name was taken from.
function Entry:type(name, within)
  local element = types.named(name)
  if not element then
    self:fail(within or name, 'unknown type "%s"; the types are %s', name, util.names(types.all))
  end
  return element
end

-- Of names with commas between them.
function Entry:types(names, within)
  local list = {}
  for name in (names .. ","):gmatch("([^,]*),") do
    table.insert(list, self:type(name, within))
  end
  return list
end

-- The set of short names in the entry's `strategies`, which may be any of those listed.
function Entry:strategies(possible)
  local known, successors, chosen = {}, {}, {}
  for _, name in ipairs(possible) do
    local strategy = engines.strategies[name]
    known[strategy.short] = true
    if strategy.replaces then
      successors[strategy.replaces] = strategy.short
    end
    for _, variant in ipairs(strategy.variants or {}) do
      known[strategy.short .. variant] = true
    end
  end
  for _, name in ipairs(self:strings("strategies", true)) do
    local short = name:lower():gsub("^%a+%.", "")
    if successors[short] then
      chosen[successors[short]] = true
    elseif not known[short] then
      self:fail(name, '%s has no strategy "%s"; its strategies are %s', self.what, name,
        table.concat(util.sorted_keys(known), ", "))
    end
    chosen[short] = true
  end
  return chosen
end

-- Whether a comma stands outside every call's arguments and vector's parts.
local function has_comma_operator(text)
  local takes_commas = {}
  for position, mark in text:gmatch("()([(),])") do
    if mark == "," and not takes_commas[#takes_commas] then
      return true
    elseif mark == "(" then
      local before = text:sub(1, position - 1)
      table.insert(takes_commas, before:find("[%w_]%s*$") ~= nil or before:find("%a%d+%s*%)%s*$") ~= nil)
    elseif mark == ")" then
      table.remove(takes_commas)
    end
  end
  return false
end

-- These compile, and released manifests must still build, but they are seldom what was meant.
local function warn_of_traps(entry, text)
  if has_comma_operator(text) then
    entry:warn(text, "this comma discards what is before it; write a decimal with a point, as in 0.5")
  end
  for name in text:gmatch("%f[%w_]get_[%w_]+") do
    if name:find("^get_global") or name:find("^get_local") or name == "get_group_id" or name == "get_num_groups" then
      entry:warn(text, "%s is no element index or size: a work-item takes many elements, in no fixed order", name)
    end
  end
end

-- The text goes into a function's body, so it must not be able to end that body or hide its end.
function Entry:expression(text)
  if #text > MAX_EXPRESSION then
    self:fail(text, "the expression has %d characters; the limit is %d", #text, MAX_EXPRESSION)
  end
  for _, pattern in ipairs({ "[^%s%w_.,()+*/%%<>=!&|^~?:-]", "//", "/%*", "%?%?", "<%%", "%%>", "<:", ":>", "%%:",
    "_Pragma", "%f[%w_]__%w+" }) do
    local found = text:match(pattern)
    if found then
      self:fail(text, "an expression cannot hold %s", found:byte() > 127 and "non-ASCII text" or ("%q"):format(found))
    end
  end
  local depth = 0
  for bracket in text:gmatch("[()]") do
    depth = depth + (bracket == "(" and 1 or -1)
    if depth < 0 then
      break
    elseif depth > MAX_NESTING then
      self:fail(text, "the expression is nested more than %d deep", MAX_NESTING)
    end
  end
  if depth ~= 0 or not text:find("%S") then
    self:fail(text, depth ~= 0 and "the expression's parentheses do not match" or "the expression is empty")
  end
  warn_of_traps(self, text)
  return (text:gsub("%s+", " "))
end

-- A field that is itself a table of fields.
function Entry:nested(key)
  return setmetatable(util.merged(self, { what = key, fields = self.fields[key] }), Entry)
end

return function(source, line, what, fields)
  local entry = setmetatable({ file = source.file, lines = source.lines, line = line, what = what }, Entry)
  if type(fields) ~= "table" then
    entry:fail(nil, '%s takes a table, as in %s { ... }', what, what)
  end
  entry.fields = fields
  return entry
end
