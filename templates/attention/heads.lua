-- The strategies that every attention has, and which of their variants a head needs.

local sizes = require("lib.sizes")
local util = require("lib.util")

-- runtime/engines/attention/split.c has it too.
local MOST_SPLIT_QUERIES = 8

local FOR_FEW_QUERIES = util.set({ "attention.rows", "attention.split", "attention.join" })
local FOR_ANY_HEAD = util.set({ "attention.blocks", "attention.rows" })

local heads = {
  GUARDS = { "empty", "none", "nan" },
  STRATEGIES = { "attention.general", "attention.blocks", "attention.tiles", "attention.registers", "attention.mma",
    "attention.rows", "attention.split", "attention.join" },
  LENGTHS = { 32, 64, 128, 256 }, -- The most elements in a head, for each variant.
  LONGEST = 256,
}

local function variant_for(length)
  return util.find(heads.LENGTHS, util.first(heads.LENGTHS, function(most) return length <= most end))
end

-- The extents are nil where a shape does not tell.
function heads.is_useful(kernel, queries, key_length, value_length)
  if FOR_FEW_QUERIES[kernel.strategy] and queries and sizes.is_at_most(MOST_SPLIT_QUERIES + 1, queries) then
    return false
  elseif FOR_ANY_HEAD[kernel.strategy] or not kernel.variant then
    return true
  end
  local is_fixed = math.type(key_length or false) and math.type(value_length or false)
  return not is_fixed or kernel.variant == variant_for(math.max(key_length, value_length))
end

return heads
