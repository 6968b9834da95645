-- Reads the fields that any of a user's expressions may come with: `let`, `round` and `overflow`.

local operands = require("manifest.operands")
local types = require("types")
local util = require("lib.util")

local MAX_LETS = 64
local SCALARS = util.set({ "bool", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float",
  "double" })
local WORDS = {
  round = { "zero", "half-even", "half-up", "half-away", "down", "up" },
  overflow = { "wrap", "saturate" },
}

local lets = {}

-- Kiln's name for a type, such as f32, stands for OpenCL C's.
local function opencl_type(name)
  local named = types[name:lower()]
  if SCALARS[name] or type(named) ~= "table" then
    return name
  elseif named.compute == named and named.class ~= "complex" then
    return named.storage
  end
  return name
end

-- Such as "int kind = label(y, x)". Gives its `storage`, `label`, `expr` and `origin`.
function lets.read_one(entry, text, scope)
  local storage, label, expr = text:match("^%s*([%w_]+)%s+([^%s=]+)%s*=(.*)$")
  if not storage then
    entry:fail(text, '%q should be a type, a name and a value, as in "float half_x = x * 0.5f"', text:sub(1, 80))
  end
  storage = opencl_type(storage)
  if not SCALARS[storage:match("^(%l+)[2348]$") or storage:match("^(%l+)16$") or storage] then
    entry:fail(text, '"%s" is no type of OpenCL C; use one such as int, long or float', storage)
  end
  operands.claim(entry, label, text, scope)
  return { storage = storage, label = label, expr = entry:expression(expr), origin = entry:origin(text) }
end

function lets.read(entry, scope)
  return util.map(operands.list(entry, "let", { most = MAX_LETS }), function(text)
    return lets.read_one(entry, text, scope)
  end)
end

-- `outputs` are the types that the words apply to.
function lets.read_rounding(entry, outputs)
  local read, has_integer = {}, false
  for _, type in ipairs(outputs) do
    has_integer = has_integer or type.class == "integer"
  end
  for _, key in ipairs({ "round", "overflow" }) do
    read[key] = entry.fields[key] ~= nil and entry:string(key):lower() or nil
    if read[key] and not util.find(WORDS[key], read[key]) then
      entry:fail(key, "%s takes %s", key, table.concat(WORDS[key], ", "))
    elseif read[key] and not has_integer then
      entry:fail(key, "%s is for an integer output", key)
    end
  end
  return read
end

-- The fields as a manifest has them, each after a comma.
function lets.format(list, rounding)
  local texts = util.map(list, function(let)
    return ("%q"):format(("%s %s =%s"):format(let.storage, let.label, let.expr))
  end)
  return (#texts > 0 and ", let = { " .. table.concat(texts, ", ") .. " }" or "")
    .. table.concat(util.map(util.sorted_keys(rounding), function(key)
      return (", %s = %q"):format(key, rounding[key])
    end))
end

return lets
