-- One entry of a manifest: checks its fields, and reports a mistake at the line that holds it.

local types = require("types")
local util = require("util")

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

-- A list of strings. One string counts as a list of one.
function Entry:strings(key, may_be_empty)
  local list = self.fields[key]
  list = type(list) == "string" and { list } or list == nil and may_be_empty and {} or list
  local count = 0
  for _, value in pairs(type(list) == "table" and list or {}) do
    count = type(value) == "string" and count + 1 or math.huge
  end
  if type(list) ~= "table" or count ~= #list or (count == 0 and not may_be_empty) then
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
  local found = types[name:lower():match("^%s*(.-)%s*$")]
  if type(found) ~= "table" or not found.id then
    self:fail(within or name, 'unknown type "%s"; the types are %s', name, util.names(types.all))
  end
  return found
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
