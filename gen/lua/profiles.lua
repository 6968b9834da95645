-- Profiles and tuning tables. Both are one kind of file: a `match` that says which devices it is
-- for, `default` parameters, and parameters for single strategies. A table inherits from those
-- with a wider match, so lookup falls back from device to vendor to kind.

local host = require("host")
local retired = require("engines").retired
local sandbox = require("sandbox")
local strategies = require("engines").strategies
local util = require("lib.util")

local profiles = {}

local function power_of_two(low, high)
  return { low = low, high = high, power = true }
end

local limits = {
  group = power_of_two(1, 1024),
  vector_bytes = power_of_two(4, 64),
  max_lanes = power_of_two(2, 16),
  run = { low = 1, high = 65536 },
  unroll = { low = 1, high = 16 },
  tile_bytes = power_of_two(1024, 262144),
  waves = { low = 1, high = 1024 },
  stream_bytes = { low = 0, high = 1 << 31 },
  line_bytes = power_of_two(64, 256),
  prefetch_bytes = power_of_two(256, 65536),
}

-- These stand only in `default`.
local WORDS = { deal = { "runs", "interleaved" }, products = { "tiles", "registers", "tensor-cores" } }

local function check_parameters(path, section, parameters)
  for _, key in ipairs(util.sorted_keys(type(parameters) == "table" and parameters or { [false] = true })) do
    local limit, value = limits[key], key and parameters[key]
    -- In Lua, 2^8 and 512 / 2 are floats.
    if math.type(value) == "float" and math.tointeger(value) then
      value = math.tointeger(value)
      parameters[key] = value
    end
    if WORDS[key] and section == "default" then
      assert(util.find(WORDS[key], value),
        ('%s: %s must be "%s"'):format(path, key, table.concat(WORDS[key], '" or "')))
    elseif not limit then
      error(("%s: %s must be a table of %s%s"):format(path, section, table.concat(util.sorted_keys(limits), ", "),
        key and ("; it holds %q"):format(tostring(key)) or ""), 0)
    elseif math.type(value) ~= "integer" or value < limit.low or value > limit.high
      or limit.power and value & (value - 1) ~= 0 then
      error(("%s: %s in %s must be a %s from %d to %d"):format(path, key, section,
        limit.power and "power of two" or "whole number", limit.low, limit.high), 0)
    end
  end
end

local function read(text, path)
  local content = sandbox.run(text, path, {}, function(name)
    return ('unknown name "%s"'):format(name)
  end)
  local match = type(content) == "table" and content.match
  if type(match) ~= "table" or (match.kind ~= "cpu" and match.kind ~= "gpu") then
    error(path .. ': a tuning table must return { match = { kind = "cpu" or "gpu", ... }, ... }', 0)
  end
  for key, value in pairs(match) do
    if key ~= "kind" and key ~= "vendor" and key ~= "device" or type(value) ~= "string" then
      error(path .. ": match takes the strings kind, vendor and device", 0)
    end
  end
  for _, section in ipairs(util.sorted_keys(content)) do
    if section ~= "match" and section ~= "default" and not strategies[section] and not retired[section] then
      error(('%s: unknown strategy "%s"'):format(path, section), 0)
    elseif section ~= "match" then
      check_parameters(path, section, content[section])
    end
  end
  return { name = path:match("([^/]*)$"):gsub("%.lua$", ""), match = match, content = content,
    narrowness = (match.vendor and 1 or 0) + (match.device and 2 or 0) }
end

-- The built-in tables, then the user's. Of two with the same match, the later wins.
function profiles.load(user_files)
  local list = {}
  for _, name in ipairs(host.list_templates()) do
    list[#list + 1] = (name:find("^profiles/") or name:find("^tuning/")) and read(host.read_template(name)) or nil
  end
  for _, file in ipairs(user_files) do
    list[#list + 1] = util.merged(read(file.text, file.path), { user_path = file.path })
  end
  return list
end

-- The tables that a bundle's source is made for. A forced one serves every device.
function profiles.targets(list, forced)
  local by_match, targets = {}, {}
  for index, each in ipairs(list) do
    local key = ("%q %q %q"):format(each.match.kind, each.match.vendor, each.match.device)
    by_match[key] = by_match[key] or #targets + 1
    targets[by_match[key]] = { index = index, name = each.name, match = each.match }
  end
  if not forced then
    return targets
  end
  for index = #list, 1, -1 do
    if type(forced) == "table" or list[index].name == forced:lower() then
      return { { index = index, name = list[index].name, match = {} } }
    end
  end
  error(('unknown profile "%s"; give a tuning table\'s path, or one of %s'):format(forced, util.names(list)), 0)
end

local function covers(wide, narrow)
  return wide.kind == narrow.kind and (wide.vendor or narrow.vendor) == narrow.vendor
    and (wide.device or narrow.device) == narrow.device
end

-- The paths of the user's tables that none of `chosen` is, or inherits from.
function profiles.unused(list, chosen)
  return util.map(list, function(each)
    for _, target in ipairs(chosen) do
      if covers(each.match, target.match) then
        return nil
      end
    end
    return each.user_path
  end)
end

-- Every strategy's parameters under list[index]. `override` is the tuner's candidate.
function profiles.resolve(list, index, override)
  local result = {}
  for name in pairs(strategies) do
    local parameters = {}
    for narrowness = 0, 3 do
      for position, table in ipairs(list) do
        local outranked = narrowness == list[index].narrowness and position > index
        if table.narrowness == narrowness and covers(table.match, list[index].match) and not outranked then
          parameters = util.merged(parameters, table.content.default or {}, table.content[name] or {})
        end
      end
    end
    parameters = util.merged(parameters, override and override[name] or {})
    parameters.group = parameters.deal == "runs" and 1 or parameters.group
    -- Interleaved templates repeat their body `run` times.
    parameters.run = math.min(parameters.run, parameters.deal == "runs" and 65536 or 16)
    result[name] = parameters
  end
  return result
end

return profiles
