-- The op behind the library's cached_attention. runtime/engines/attention/cached.c lists its inputs. It writes into the
-- caches. Its family also has:
--
--   head, rotated   the elements of a head, and how many of them the rotation turns
--   rotation, mask, sinks   the numbers of those inputs, if it has them
--   interleaved, window, soft_cap, guard   as the options give them

local heads = require("attention.heads")
local layer = require("layer.op")
local types = require("types")
local util = require("lib.util")

local fusion = util.merged(layer.fusion)

function fusion.is_specialised()
  return true
end

local function is_useful(kernel, node)
  local queries = node.inputs[1].shape
  return heads.is_useful(kernel, queries[2], queries[4], queries[4])
end

local cached = { op = { rules = "cached_attention", fusion = fusion, is_useful = is_useful,
  has_f16_arithmetic = true } }

function cached.signature(inputs, built)
  local type, words = inputs[1].type, { "cached_attention" }
  for _, key in ipairs(util.sorted_keys(built)) do
    table.insert(words, ("%s=%q"):format(key, built[key]))
  end
  return { output = type, family = util.merged(built, { name = table.concat(words, " "), op = "cached_attention",
    own_count = #inputs, strategies = util.joined(heads.STRATEGIES, { "attention.append" }),
    types = { input = type, weight = type, accumulator = types.f32, result = type } }) }
end

return cached
