-- A manifest's `weights "file.safetensors"`: a table of constants by name.

local budget = require("budget")
local host = require("host")
local nearest = require("manifest.nearest")
local nodes = require("graph.nodes")
local sandbox = require("sandbox")
local tensors = require("graph.tensors")
local types = require("types")
local util = require("lib.util")

local MOST_TO_SEARCH = 500

local function constant_of(stored, path, origin)
  local node = nodes.new({ kind = "constant", type = types[stored.type], shape = stored.shape, file = path,
    offset = stored.offset, size = stored.size, origin = origin, label = "constant" })
  if nodes.is_label(stored.name) then
    node.label = stored.name
  end
  return tensors.new(node)
end

local function suggestion(name, constants)
  local known = util.sorted_keys(constants)
  local near = #known <= MOST_TO_SEARCH and nearest(name, known)
  if not near or #near == 0 then
    return ""
  end
  return "; did you mean " .. table.concat(near, " or ") .. "?"
end

return function(path, origin)
  local list, problem = host.read_weights(path)
  if not list then
    sandbox.fail(origin, "%s", problem)
  end
  budget.add_weights(path, #list)
  local constants, problems = {}, {}
  for _, stored in ipairs(list) do
    if stored.problem then
      problems[stored.name] = stored.problem
    else
      constants[stored.name] = constant_of(stored, path, origin)
    end
  end
  return setmetatable(constants, {
    __index = function(_, key)
      local name = tostring(key)
      if problems[name] then
        sandbox.fail(sandbox.here(), "the tensor %q of %s %s", name, path, problems[name])
      end
      sandbox.fail(sandbox.here(), "%s has no tensor %q%s", path, name, suggestion(name, constants))
    end,
  })
end
