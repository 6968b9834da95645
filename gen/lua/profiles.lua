-- Profiles and tuning tables. Both are one kind of file: a `match` that says which devices it is
-- for, `default` parameters, and parameters for single strategies. A table inherits from those
-- with a wider match, so lookup falls back from device to vendor to kind.

local costs = require("costs")
local features = require("features")
local headers = require("lib.headers")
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

local PARAMETER_NAMES = table.concat(util.sorted_keys(limits), ", ")

for name in pairs(costs) do
  limits[name] = { low = 1, high = headers.read("bundle/costs.h").limits.KILN_MAX_COST }
end

-- These stand only in `default`, and so does `features`.
local WORDS = { deal = { "runs", "interleaved" }, products = { "tiles", "registers", "tensor-cores" } }

-- `products` is a short way to give these features.
local FEATURES_FOR = { tiles = { "local-memory" }, registers = {},
  ["tensor-cores"] = { "local-memory", "mma", "wgmma" } }

local function fail(path, message, ...)
  error(path .. ": " .. message:format(...), 0)
end

local function check_features(path, list)
  local problem = ('features must be a list of "%s"'):format(table.concat(util.sorted_keys(features), '", "'))
  if type(list) ~= "table" then
    fail(path, problem)
  end
  for place, name in pairs(list) do
    if math.type(place) ~= "integer" or place > #list or not features[name] then
      fail(path, problem)
    end
  end
end

-- In Lua, 2^8 and 512 / 2 are floats, so this returns the integer.
local function checked_number(path, section, key, value)
  local limit = limits[key]
  local number = math.type(value) and math.tointeger(value)
  if not number or number < limit.low or number > limit.high or (limit.power and number & (number - 1) ~= 0) then
    fail(path, "%s in %s must be a %s from %d to %d", key, section, limit.power and "power of two" or "whole number",
      limit.low, limit.high)
  end
  return number
end

local function check_parameters(path, section, parameters)
  local expected = ("%s must be a table of costs and of %s"):format(section, PARAMETER_NAMES)
  if type(parameters) ~= "table" then
    fail(path, "%s", expected)
  end
  for _, key in ipairs(util.sorted_keys(parameters)) do
    local value = parameters[key]
    if limits[key] then
      parameters[key] = checked_number(path, section, key, value)
    elseif section == "default" and key == "features" then
      check_features(path, value)
    elseif section ~= "default" or not WORDS[key] then
      fail(path, "%s; it holds %q", expected, tostring(key))
    elseif not util.find(WORDS[key], value) then
      fail(path, '%s must be "%s"', key, table.concat(WORDS[key], '" or "'))
    end
  end
  if parameters.products then
    if parameters.features then
      fail(path, "give products or features, not both")
    end
    parameters.features, parameters.products = FEATURES_FOR[parameters.products], nil
  end
end

local function read(text, path)
  local function built_in(name)
    local file = ("tuning/%s.lua"):format(name)
    if not util.find(host.list_templates(), file) then
      error(('there is no built-in table "%s"'):format(name), 2)
    end
    return read(host.read_template(file)).content
  end
  local content = sandbox.run(text, path, { built_in = built_in }, function(name)
    return ('unknown name "%s"'):format(name)
  end)
  local match = type(content) == "table" and content.match
  if type(match) ~= "table" or (match.kind ~= "cpu" and match.kind ~= "gpu") then
    error(path .. ': a tuning table must return { match = { kind = "cpu" or "gpu", ... }, ... }', 0)
  end
  for key, value in pairs(match) do
    if not util.find({ "kind", "vendor", "device" }, key) or type(value) ~= "string" then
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
    if name:find("^profiles/") or name:find("^tuning/") then
      table.insert(list, read(host.read_template(name)))
    end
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

-- Every strategy's parameters under list[index]. `override` is the tuner's candidate. The `features` become a set, and
-- `on_cpu` says whether the `deal` asks for a CPU's algorithms. A GPU that lacks fast local memory `has_few_registers`.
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
    parameters.features, parameters.on_cpu = util.set(parameters.features), parameters.deal == "runs"
    parameters.has_few_registers = not parameters.on_cpu and not parameters.features["local-memory"]
    parameters = util.merged(parameters, (override or {})[name] or {})
    if parameters.on_cpu then
      parameters.group = 1
    else
      parameters.run = math.min(parameters.run, 16) -- A GPU's templates repeat their body `run` times.
    end
    result[name] = parameters
  end
  return result
end

return profiles
