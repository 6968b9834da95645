-- The attention engine. gen/lua/engines.lua describes these fields.

local cached = require("attention.cached_op")
local fusion = require("attention.fusion")
local heads = require("attention.heads")
local layer = require("layer.op")
local multiplies_in_f16 = require("lib.family").multiplies_in_f16
local rules = require("product.shapes")
local types = require("types")
local util = require("lib.util")

local JOB = "engines/attention/attention_job.h"

local function shape(inputs)
  local queries, _, values = table.unpack(inputs)
  return rules.batched(inputs, { queries[#queries - 1], values[#values] })
end

-- Models go on to join each query's heads. Grouped heads have two axes.
local QUERIES_BEFORE_HEADS = { [4] = { 1, 3, 2, 4 }, [5] = { 1, 4, 2, 3, 5 } }

local function result_layout(node)
  return QUERIES_BEFORE_HEADS[#node.shape]
end

local function is_useful(kernel, node)
  local queries, keys, values = table.unpack(util.column(node.inputs, "shape"))
  return heads.is_useful(kernel, queries[#queries - 1], keys[#keys], values[#values])
end

-- That kernel passes its results through local memory as 16 bits.
local function suits_mma(family)
  return layer.fits_tensor_cores(family) and family.types.result == family.types.input
end

local GUARD = { name = "guard", kind = "word", words = heads.GUARDS }
local FILL = { name = "fill", kind = "number" }

local function attention(name, input_count, built_options, mixed)
  return layer.op({ rules = name, input_count = input_count, strategies = heads.STRATEGIES, shape = shape,
    layout = result_layout, is_useful = is_useful, params = { { name = "scale", default = 0 } },
    built_options = built_options, fusion = fusion, mixed = mixed, fast_extent = heads.LONGEST,
    has_f16_arithmetic = true })
end

local masks = {}
for _, type in ipairs(layer.TYPES) do
  table.insert(masks, { inputs = { type, type, type, types.bool }, accumulator = types.f32, result = type })
  if type ~= types.f32 then
    table.insert(masks, { inputs = { type, type, type, types.f32 }, accumulator = types.f32, result = type,
      only_in_pipelines = true })
  end
end

local masked = attention("masked_attention", 4, { GUARD, FILL }, masks)

-- A work-group takes some `queries`, or with 1 a query for each work-item, and as many `columns` of their results. In a
-- fast kernel, that is a whole head.
local function tile_traits(lanes, queries, columns)
  return { lanes = lanes, columns = columns, record = { run = queries, tile = columns } }
end

local function by_heads(fields, lanes, queries)
  return util.merged(fields, { job = JOB, variants = { 1, 2, 3, 4 }, traits = function(family, _, variant)
    return util.merged(tile_traits(lanes or 16 // family.types.input.size, queries, heads.LENGTHS[variant]),
      { unroll = 1, group = 128 })
  end })
end

-- A CPU's one kernel takes any head.
local function for_cpu(fields, queries)
  return util.merged(fields, { job = JOB, variants = { 1 }, traits = function()
    return tile_traits(16, queries, heads.LONGEST)
  end })
end

local SPLIT_COSTS = { "least_split" }

local registers = { job = JOB, template = "attention/registers.cl", costs = SPLIT_COSTS,
  tunes = { "group", "unroll", "waves" } }

function registers.suits(_, profile)
  return profile.has_few_registers
end

function registers.traits(family, profile)
  local lanes = multiplies_in_f16(family, profile) and 8 or 4
  return tile_traits(lanes, 1, math.max(4 * profile.unroll // lanes, 1) * lanes)
end

local function append_traits(_, profile)
  return { lanes = 1, record = { run = profile.on_cpu and 256 or 16 } }
end

return {
  ops = { attention = attention("attention", 3, { GUARD }), masked_attention = masked },
  inner_ops = { cached_attention = cached.op },
  strategies = {
    ["attention.general"] = { job = JOB, template = "attention/general.cl",
      traits = function() return tile_traits(1, 1, 16) end },
    ["attention.blocks"] = for_cpu({ template = "attention/blocks.cl" }, 32),
    ["attention.tiles"] = by_heads({ template = "attention/tiles.cl" }, 4, 16),
    ["attention.mma"] = by_heads({ template = "attention/mma.cl", features = { "mma" },
      suits = suits_mma }, 8, 64),
    ["attention.rows"] = for_cpu({ template = "attention/rows.cl", costs = SPLIT_COSTS }, 16),
    ["attention.split"] = by_heads({ template = "attention/split.cl", features = { "local-memory" },
      costs = SPLIT_COSTS }, nil, 4),
    ["attention.registers"] = registers,
    ["attention.join"] = { job = JOB, template = "attention/join.cl", scalar = true },
    ["attention.append"] = { job = JOB, template = "attention/append.cl", traits = append_traits },
  },
}
