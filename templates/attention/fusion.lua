-- A pipeline's `guard` and `fill` are compiled into attention's kernels. They are part of the family's name, so a merge
-- of bundles never gives a node a kernel that ignores them. Such a family also has:
--
--   guard      what a query with no usable weights gives: "empty", "none" or "nan"
--   fill_bits  for a bool mask, the f32 that replaces a hidden key's score

local layer = require("layer.op")
local steps = require("lib.steps")
local types = require("types")
local util = require("lib.util")

local fusion = util.merged(layer.fusion)

local function guard_of(options)
  return options.guard or "empty"
end

local function fill_bits_of(options)
  return steps.default_bits(types.f32, options.fill or -math.huge)
end

-- Older kernels under the plain name add a bool mask to the scores, so a pipeline never uses that name.
function fusion.is_specialised(node)
  return layer.fusion.is_specialised(node) or node.options.guard or node.options.fill
    or node.signature.inputs[4] == types.bool
end

function fusion.key(parts)
  return ("%s %x"):format(guard_of(parts.options), fill_bits_of(parts.options))
end

function fusion.options(parts)
  return { causal = parts.options.causal }
end

function fusion.family(signature, parts)
  local family = layer.fusion.family(signature, parts)
  family.guard, family.fill_bits = guard_of(parts.options), fill_bits_of(parts.options)
  return family
end

return fusion
