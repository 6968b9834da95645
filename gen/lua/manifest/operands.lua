-- Reads the names, inputs and parameters that users' ops and pipelines declare.

local host = require("host")
local types = require("types")
local util = require("lib.util")

local MAX_NAME = 48

local operands = {}

local keywords = {}
for word in ([[auto bool break case char const constant continue default do double else enum extern false float for
  generic global goto half if inline int kernel local long private read_only read_write register restrict return short
  signed sizeof static struct switch true typedef union unsigned void volatile while write_only]]):gmatch("%S+") do
  keywords[word] = true
end

function operands.check_name(entry, name, within)
  if not name:find("^[A-Za-z][A-Za-z0-9_]*$") or #name > MAX_NAME then
    entry:fail(within or name, "%q is no name: use a letter, then letters, digits and _, %d at most",
      name:sub(1, 80), MAX_NAME)
  end
end

-- `scope` has the `labels` so far, the `most` that a list may hold, and whether the names are used `in_code`.
function operands.claim(entry, label, within, scope)
  operands.check_name(entry, label, within)
  if scope.in_code and keywords[label] then
    entry:fail(within, '"%s" is a keyword of OpenCL C; choose another name', label)
  elseif scope.labels[label] then
    entry:fail(within, 'the name "%s" is used twice', label)
  end
  scope.labels[label] = true
end

function operands.list(entry, key, scope)
  local list = entry:strings(key, key ~= "inputs")
  if #list > scope.most then
    entry:fail(key, "%s has %d %s; the limit is %d", entry.what, #list, key, scope.most)
  end
  return list
end

-- Each alias must belong to one of the names, and no two of those may end up the same.
function operands.check_aliases(entry, key, aliases, names)
  local known, seen = util.set(names), {}
  for _, name in ipairs(util.sorted_keys(aliases)) do
    if not known[name] or aliases[name] == "" then
      entry:fail(key, "%s has %q, which is none of %s, or whose alias is empty", key, name, table.concat(names, ", "))
    end
  end
  for _, name in ipairs(names) do
    local alias = aliases[name] or name
    if seen[alias] then
      entry:fail(key, "%s would give two the name %q", key, alias)
    end
    seen[alias] = true
  end
end

local function default_of(entry, type, text, within)
  local bits, reason = host.default_bits(text, type.id)
  if not bits then
    entry:fail(within, "%s", reason)
  end
  return bits
end

-- Such as "h, w, 3" or "..., c". Gives a list of names and numbers, which may have `is_open` for the dots.
local function read_axes(entry, text, within)
  local axes = {}
  for item in (text:find("%S") and text .. "," or ""):gmatch("%s*([^,]-)%s*,") do
    if item == "..." and #axes == 0 and not axes.is_open then
      axes.is_open = true
    elseif item:find("^%d+$") and #item <= 18 then
      axes[#axes + 1] = math.tointeger(tonumber(item))
    elseif item:find("^%a[%w_]*$") then
      operands.check_name(entry, item, within)
      axes[#axes + 1] = item
    else
      entry:fail(within, "%q is no axis: use a name, a number, or ... at the start", item:sub(1, 80))
    end
  end
  if #axes > host.max_rank then
    entry:fail(within, "it has %d axes; the limit is %d", #axes, host.max_rank)
  end
  return axes
end

local function format_axes(axes)
  local leading = axes.is_open and { "..." } or {}
  return "[" .. table.concat(util.joined(leading, axes), ", ") .. "]"
end

-- Each has a `type`, a `label` and its `text`, and maybe `axes` or the bits of a `default`.
function operands.read(entry, key, scope)
  local takes_axes = key == "inputs" and scope.has_axes
  return util.map(operands.list(entry, key, scope), function(text)
    local type_name, label, rest = text:match("^%s*(%S+)%s+([^%s=[]+)%s*(.-)%s*$")
    local default = rest and key == "params" and rest:match("^=%s*(%S.*)$")
    local axes = rest and takes_axes and rest:match("^%[(.*)%]$")
    if not label or (rest ~= "" and not default and not axes) then
      entry:fail(text, '%q should be a type and a name, as in "f32 x%s"', text:sub(1, 80),
        takes_axes and "[h, w, 3]" or "")
    end
    local type = entry:type(type_name, text)
    operands.claim(entry, label, text, scope)
    if key == "params" and (type.class == "complex" or type.compute ~= type and type ~= types.bool) then
      entry:fail(text, "a parameter cannot be %s; use bool, an integer type, f32 or f64", type.name)
    end
    local operand = { type = type, label = label, text = type.name .. " " .. label }
    if axes then
      operand.axes = read_axes(entry, axes, text)
      operand.text = operand.text .. format_axes(operand.axes)
    elseif default then
      operand.default = default_of(entry, type, default, text)
      operand.text = operand.text .. " = " .. default
    end
    return operand
  end)
end

-- Each has a `label` and its `text`, and maybe a `default`.
function operands.read_sizes(entry, scope)
  return util.map(operands.list(entry, "sizes", scope), function(text)
    local label, rest = text:match("^%s*([^%s=]*)%s*(.-)%s*$")
    local default = rest:match("^=%s*(%d+)$")
    if rest ~= "" and not (default and #default <= 18) then
      entry:fail(text, '%q should be a name, as in "k" or "k = 5"', text:sub(1, 80))
    end
    operands.claim(entry, label, text, scope)
    default = default and math.tointeger(tonumber(default))
    return { label = label, default = default, text = label .. (default and " = " .. default or "") }
  end)
end

return operands
