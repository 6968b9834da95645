-- A manifest's `weights "file.safetensors"`: a table of constants by name.

local host = require("host")
local nearest = require("manifest.nearest")
local nodes = require("pipeline.nodes")
local sandbox = require("sandbox")
local types = require("types")
local util = require("lib.util")

local MOST_TO_SEARCH = 500

return function(path, origin)
  local tensors, problem = host.read_weights(path)
  if not tensors then
    sandbox.fail(origin, "%s", problem)
  end
  local values, unusable = {}, {}
  for _, tensor in ipairs(tensors) do
    unusable[tensor.name] = tensor.problem
    values[tensor.name] = not tensor.problem and nodes.value(nodes.new({ kind = "constant", type = types[tensor.type],
      shape = tensor.shape, file = path, offset = tensor.offset, size = tensor.size, origin = origin,
      label = nodes.is_label(tensor.name) and tensor.name or "constant" })) or nil
  end
  return setmetatable(values, {
    __index = function(_, name)
      name = tostring(name)
      if unusable[name] then
        sandbox.fail(sandbox.here(), "the tensor %q of %s %s", name, path, unusable[name])
      end
      local near = nearest(name, #tensors <= MOST_TO_SEARCH and util.sorted_keys(values) or {})
      sandbox.fail(sandbox.here(), "%s has no tensor %q%s", path, name,
        #near > 0 and "; did you mean " .. table.concat(near, " or ") .. "?" or "")
    end,
  })
end
