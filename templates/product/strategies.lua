-- The product engine's strategies. gen/lua/engines.lua describes the fields.

local layer = require("product.layer")
local util = require("lib.util")

local JOB = "engines/product/product_job.h"

-- The variants after these many are the same tiles, for weights that are contiguous along the sum.
local TILE_SIZES = 4

-- A work-item has `high` by `wide` sums. With several `slices`, as many work-items share each sum.
local TILES = {
  { rows = 32, columns = 32, high = 4, wide = 4, slices = 4 },
  { rows = 128, columns = 64, high = 8, wide = 8, slices = 1 },
  { rows = 64, columns = 64, high = 8, wide = 4, slices = 1 },
  { rows = 128, columns = 32, high = 8, wide = 4, slices = 1 },
}

-- A warp has `high` by `wide` sums. With a `lag`, one stage's products run while the next stage's are issued.
local MMA = {
  { rows = 128, columns = 128, high = 64, wide = 64, depth = 32, stages = 2, lag = 0 },
  { rows = 128, columns = 64, high = 64, wide = 32, depth = 32, stages = 3, lag = 0 },
  { rows = 64, columns = 64, high = 32, wide = 32, depth = 32, stages = 5, lag = 0 },
  { rows = 128, columns = 32, high = 32, wide = 32, depth = 32, stages = 3, lag = 0 },
}
local WGMMA = {
  { rows = 128, columns = 256, high = 16, wide = 256, depth = 64, stages = 4, lag = 1 },
  { rows = 128, columns = 128, high = 16, wide = 128, depth = 64, stages = 3, lag = 0 },
  { rows = 128, columns = 64, high = 16, wide = 64, depth = 64, stages = 3, lag = 0 },
}

-- The taps and the stride along x of each variant from the second. runtime/engines/product/streams.c has them too.
local WINDOWS = { { 3, 1 }, { 3, 2 }, { 5, 1 }, { 5, 2 }, { 7, 1 }, { 2, 2 } }

local function square(side, variant)
  return { op = "matmul", shape = { side, side }, second = { side, side }, variant = variant }
end

local function with_few_outputs(variant)
  return { op = "matmul", shape = { 64, 8192 }, second = { 8192, 256 }, variant = variant }
end

-- A strategy with a variant for each size and each order of the weights.
local function by_sizes(list, fields, traits)
  local function tile_of(variant)
    return list[(variant - 1) % TILE_SIZES + 1]
  end
  return util.merged({
    job = JOB, tile_of = tile_of, tunes = { "waves" },
    variants = util.map({ 1, 2, 3, 4, 5, 6, 7, 8 }, function(variant) return tile_of(variant) and variant or nil end),
    trials = function() return { square(1024, 2), with_few_outputs(3) } end,
    traits = function(_, _, variant)
      local tile = tile_of(variant)
      return util.merged(traits(tile), { run = tile.rows, tile = tile.columns, shape = tile,
        is_deep = variant > TILE_SIZES })
    end,
  }, fields)
end

local function on_tensor_cores(list, architecture)
  return by_sizes(list, { template = "product/tensor_cores.cl", suits = layer.has_tensor_cores,
    architecture = architecture }, function(tile)
    return { lanes = 8, unroll = tile.depth, group = 32 * tile.rows * tile.columns // (tile.high * tile.wide),
      is_wgmma = list == WGMMA }
  end)
end

local function element_lanes(family, profile)
  return profile.deal == "runs" and 16 or math.min(16 // family.element.size, math.max(profile.max_lanes, 4))
end

local window = { job = JOB, template = "product/window.cl", variants = { 1, 2, 3, 4, 5, 6, 7 }, tunes = { "group" } }

-- Nil if only a plan can tell.
function window.variant_for(taps, stride, dilation)
  for index, usual in ipairs(WINDOWS) do
    if taps == usual[1] and stride == usual[2] and dilation == 1 then
      return index + 1
    end
  end
  return math.type(taps) and math.type(stride) and math.type(dilation) and 1 or nil
end

-- The phases of a transposed convolution step backwards, which no usual window does.
function window.suits(family, _, variant)
  return family.op ~= "conv_transpose" or variant == 1
end

function window.traits(family, profile, variant)
  local taps, stride = table.unpack(WINDOWS[variant - 1] or {})
  local has_room = profile.deal ~= "runs" and profile.products ~= "registers"
  local is_dear = family.own_count == 2 and family.element.size == 2 -- Converting weights costs less in a long run.
  return { lanes = element_lanes(family, profile), taps = taps or false, step = stride or false,
    run = (stride == 1 or profile.deal == "runs" or stride and is_dear) and 4 or 2,
    unroll = has_room and stride == 1 and 2 or 1 }
end

function window.trials(elements)
  return { { op = "max_pool", shape = { math.max(elements >> 19, 1), 64, 64, 128 }, variant = 3,
    options = { layout = { 1 }, window = { 3 }, stride = { 2 } } } }
end

return {
  ["product.general"] = { job = JOB, template = "product/general.cl", scalar = true },
  ["product.finish"] = { job = JOB, template = "product/finish.cl", scalar = true },
  ["product.window"] = window,
  ["product.vector"] = {
    job = JOB, variants = { 1, 2 }, tunes = { "group", "waves" },
    cpu = { template = "product/vector_cpu.cl" },
    gpu = { template = "product/vector_gpu.cl" },
    traits = function(family, profile, variant)
      local lanes, on_cpu = element_lanes(family, profile), profile.deal == "runs"
      return { lanes = lanes, run = 32, unroll = 4,
        tile = variant == 1 and lanes * (on_cpu and 64 or 16) or on_cpu and 64 or 0 }
    end,
    trials = function(elements)
      return { { op = "matmul", shape = { 4096 }, second = { 4096, elements // 4096 }, variant = 1 } }
    end,
  },
  ["product.blocks"] = {
    job = JOB, template = "product/blocks.cl", variants = { 1 }, tunes = { "tile_bytes" },
    traits = function(_, profile)
      return { lanes = 16, run = 192, tile = 256, unroll = 6, depth = math.max(profile.tile_bytes // 256, 16) }
    end,
    trials = function() return { square(512, 1) } end,
  },
  ["product.registers"] = {
    job = JOB, template = "product/registers.cl", variants = { 1, 1 + TILE_SIZES }, tunes = { "group", "unroll" },
    suits = function(_, profile) return profile.products == "registers" end,
    traits = function(_, profile, variant)
      return { lanes = 4, run = profile.unroll, tile = 4, unroll = 4, is_deep = variant > TILE_SIZES }
    end,
    trials = function() return { square(512, 1) } end,
  },
  ["product.tiles"] = by_sizes(TILES, {
    template = "product/tiles.cl",
    -- Beside tensor cores, one size serves the devices that turn out to have none.
    suits = function(family, profile, variant)
      return profile.products ~= "registers" and (not layer.has_tensor_cores(family, profile) or variant == 3)
    end,
  }, function(tile)
    return { lanes = 4, unroll = 16 * tile.slices,
      group = tile.slices * tile.rows * tile.columns // (tile.high * tile.wide) }
  end),
  ["product.mma"] = on_tensor_cores(MMA, "sm_80"),
  ["product.wgmma"] = on_tensor_cores(WGMMA, "sm_90a"),
}
