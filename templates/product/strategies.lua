-- The product engine's strategies. gen/lua/engines.lua describes the fields.

local layer = require("layer.op")
local matvec = require("product.matvec_op")
local multiplies_in_f16 = require("lib.family").multiplies_in_f16
local types = require("types")
local util = require("lib.util")

local JOB = "engines/product/product_job.h"

-- The variants after these many are the same tiles, for k-major weights.
local TILE_SIZES = 4

-- The bytes that a GPU fetches at once.
local BYTE_LANES = 16

-- With several `slices`, as many work-items share each sum.
local TILES = {
  { rows = 32, columns = 32, k = 64, thread_rows = 4, thread_columns = 4, slices = 4 },
  { rows = 128, columns = 64, k = 16, thread_rows = 8, thread_columns = 8, slices = 1 },
  { rows = 64, columns = 64, k = 16, thread_rows = 8, thread_columns = 4, slices = 1 },
  { rows = 128, columns = 32, k = 16, thread_rows = 8, thread_columns = 4, slices = 1 },
}

local MMA = {
  { rows = 128, columns = 128, k = 32, warp_rows = 64, warp_columns = 64, buffers = 2 },
  { rows = 128, columns = 64, k = 32, warp_rows = 64, warp_columns = 32, buffers = 3 },
  { rows = 64, columns = 64, k = 32, warp_rows = 32, warp_columns = 32, buffers = 5 },
  { rows = 128, columns = 32, k = 32, warp_rows = 32, warp_columns = 32, buffers = 3 },
}

-- With a `lag`, one buffer's products run while the next buffer's are issued. A limit on `registers` lets as many
-- work-groups share a compute unit as its local memory holds.
local WGMMA = {
  { rows = 128, columns = 256, k = 64, warp_rows = 16, warp_columns = 256, buffers = 4, lag = 1 },
  { rows = 128, columns = 128, k = 64, warp_rows = 16, warp_columns = 128, buffers = 3, lag = 0, registers = 128 },
  { rows = 128, columns = 64, k = 64, warp_rows = 16, warp_columns = 64, buffers = 3, lag = 0, registers = 80 },
  { rows = 64, columns = 64, k = 64, warp_rows = 16, warp_columns = 64, buffers = 4, lag = 0, registers = 128 },
}

-- The window along x of each variant from the second. runtime/engines/product/window.c has them too.
local WINDOWS = {
  { taps = 3, stride = 1 }, { taps = 3, stride = 2 }, { taps = 5, stride = 1 }, { taps = 5, stride = 2 },
  { taps = 7, stride = 1 }, { taps = 2, stride = 2 },
}

-- What runtime/engines/product/tiles.c estimates a tile's time from.
local COST_MODEL = { "products_per_cycle", "loads_per_cycle", "stores_per_cycle", "partials_per_cycle", "wait_cycles",
  "launch_cycles", "resident_sums", "least_split" }

local function square(side, variant)
  return { op = "matmul", shape = { side, side }, second = { side, side }, variant = variant }
end

local function with_few_outputs(variant)
  return { op = "matmul", shape = { 64, 8192 }, second = { 8192, 256 }, variant = variant }
end

local function has_bytes(family)
  return family.types.weight ~= nil and family.types.accumulator == types.i32
end

local function has_floats(family)
  return not has_bytes(family)
end

-- Quantised weights are stored k-major.
local function suits_order(family, is_k_major)
  return is_k_major or not (has_bytes(family) or family.bits)
end

local function is_k_major(variant)
  return variant > TILE_SIZES
end

local function tile_traits(tile, others)
  return util.merged({ tile = tile, record = { run = tile.rows, tile = tile.columns, unroll = tile.k } }, others)
end

-- A strategy with a variant for each size and each order of the weights. `traits(tile)` gives its lanes and group.
-- Bytes have more lanes, and the tile as much more of k.
local function by_sizes(list, fields, traits)
  local function tile_of(variant)
    return list[(variant - 1) % TILE_SIZES + 1]
  end
  local variants = {}
  for variant = 1, 2 * TILE_SIZES do
    if tile_of(variant) then
      table.insert(variants, variant)
    end
  end
  local strategy = util.merged({
    job = JOB, tile_of = tile_of, is_k_major = is_k_major, variants = variants, costs = COST_MODEL, tunes = { "waves" },
    trials = function() return { square(1024, 2), with_few_outputs(3) } end,
  }, fields)
  function strategy.suits(family, profile, variant)
    return suits_order(family, is_k_major(variant)) and fields.suits(family, profile, variant)
  end
  function strategy.traits(family, _, variant)
    local tile, own = tile_of(variant), traits(tile_of(variant), family)
    if has_bytes(family) then
      tile, own.lanes = util.merged(tile, { k = tile.k * BYTE_LANES // own.lanes, buffers = 3 }), BYTE_LANES
    end
    return tile_traits(tile, util.merged(own, { is_k_major = is_k_major(variant) }))
  end
  return strategy
end

local function fits_mma(family)
  return layer.fits_tensor_cores(family) or has_bytes(family)
end

-- Requantising takes so many registers that the largest tile loses on bytes.
local function suits_mma(family, _, variant)
  return layer.fits_tensor_cores(family) or has_bytes(family) and variant > TILE_SIZES + 1
end

-- With fewer, a kernel with a prologue spills.
local PROLOGUE_REGISTERS = 128

local function on_tensor_cores(list, name, suits)
  local fields = { template = ("product/%s.cl"):format(name), features = { name }, suits = suits }
  return by_sizes(list, fields, function(tile, family)
    local warps = tile.rows * tile.columns // (tile.warp_rows * tile.warp_columns)
    local traits = { lanes = 8, group = 32 * warps, most_registers = tile.registers }
    if family.prologue and tile.registers then
      traits.most_registers = math.max(tile.registers, PROLOGUE_REGISTERS)
    end
    return traits
  end)
end

-- Beside tensor cores, one size serves the devices that turn out to have none.
local function suits_tiles(family, profile, variant)
  local is_spare = variant == 3 or variant == 3 + TILE_SIZES
  return is_spare or not (profile.features.mma and fits_mma(family))
end

local tiles = by_sizes(TILES, { template = "product/tiles.cl", features = { "local-memory" }, suits = suits_tiles },
  function(tile)
    return { lanes = 4, group = tile.slices * tile.rows * tile.columns // (tile.thread_rows * tile.thread_columns) }
  end)

local registers = { job = JOB, template = "product/registers.cl", variants = { 1, 1 + TILE_SIZES },
  is_k_major = is_k_major, costs = { "least_split" }, tunes = { "unroll", "max_lanes", "group", "waves" },
  trials = function() return { square(512, 1) } end }

function registers.suits(family, profile, variant)
  return profile.has_few_registers and suits_order(family, is_k_major(variant))
end

function registers.traits(family, profile, variant)
  local widths = { 4, 1 }
  if has_bytes(family) then
    widths = { math.max(profile.max_lanes, 8), 4, 1 }
  elseif multiplies_in_f16(family, profile) then
    widths = { 8, 4, 1 }
  end
  return tile_traits({ rows = profile.unroll, columns = 4, k = widths[1] },
    { lanes = widths[1], widths = widths, needs_like_signs = true, is_k_major = is_k_major(variant) })
end

local blocks = { job = JOB, template = "product/blocks.cl", variants = { 1 }, suits = has_floats,
  costs = { "packing_cost" }, tunes = { "tile_bytes" }, trials = function() return { square(512, 1) } end }

local function in_blocks(tile)
  tile.block_rows = 6
  return { lanes = 16, tile = tile, record = { run = tile.rows, tile = tile.columns, unroll = tile.block_rows } }
end

function blocks.traits(_, profile)
  return in_blocks({ rows = 264, columns = 512, k = math.max(profile.tile_bytes // 256, 16) })
end

local dots = util.merged(blocks, { template = "product/dots.cl", suits = has_bytes })

-- It has no trials, since their weights would not lie in its order. A pipeline's can tune it.
local winograd = { job = JOB, template = "product/winograd.cl", variants = { 1 }, costs = { "packing_cost" },
  tunes = { "tile_bytes" } }

function winograd.suits(family)
  return has_floats(family) and not family.prologue
end

function winograd.traits(_, profile)
  return in_blocks({ rows = 144, columns = 128, k = math.max(profile.tile_bytes // 512, 16) })
end

local function streaming_lanes(family, profile)
  if profile.on_cpu then
    return 16
  end
  local size = math.max(family.types.input.size, (family.types.weight or family.types.input).size, 2)
  return math.min(16 // size, math.max(profile.max_lanes, 4))
end

-- A GPU's form of the first variant, for few columns.
local NARROW = 3

local vector = { job = JOB, variants = { 1, 2, NARROW }, costs = { "least_split_weights" },
  tunes = { "group", "waves" }, cpu = { template = "product/vector_cpu.cl" },
  gpu = { template = "product/vector_gpu.cl" } }

function vector.is_k_major(variant)
  return variant == 2
end

function vector.suits(family, profile, variant)
  local suits_profile = variant ~= NARROW or profile.features["local-memory"]
  return suits_profile and has_floats(family) and suits_order(family, vector.is_k_major(variant))
end

-- With 0 `columns`, a work-group takes as many as it has thread groups of `column_threads`.
function vector.traits(family, profile, variant)
  local lanes, columns = streaming_lanes(family, profile), 0
  if variant == 1 then
    columns = lanes * (profile.on_cpu and 64 or 16)
  elseif variant == NARROW then
    columns = lanes * 2
  elseif profile.on_cpu then
    columns = 64
  end
  local tile = { columns = columns, column_threads = 32, streams = 4 }
  return { lanes = lanes, tile = tile, is_k_major = vector.is_k_major(variant),
    record = { tile = tile.columns, run = tile.column_threads, unroll = tile.streams } }
end

function vector.trials(elements)
  return { { op = "matmul", shape = { 4096 }, second = { 4096, elements // 4096 }, variant = 1 } }
end

-- The later half of the variants take the same windows in small blocks.
local WINDOW_FORMS = #WINDOWS + 1
local window = { job = JOB, template = "product/window.cl", variants = util.range(2 * WINDOW_FORMS),
  costs = { "small_block_items" }, tunes = { "group", "max_lanes" } }

-- A CPU has only this one of them, and takes it where the channels would not fill a vector.
window.FOR_FEW_CHANNELS = WINDOW_FORMS + 1

function window.form_of(variant)
  return (variant - 1) % WINDOW_FORMS + 1
end

-- Nil if only a plan can tell.
function window.form_for(taps, stride, dilation)
  for index, common in ipairs(WINDOWS) do
    if taps == common.taps and stride == common.stride and dilation == 1 then
      return index + 1
    end
  end
  if math.type(taps) and math.type(stride) and math.type(dilation) then
    return 1
  end
  return nil
end

-- The phases of a transposed convolution step backwards, which no common window does.
function window.suits(family, profile, variant)
  if family.op == "conv_transpose" then
    return variant == 1
  end
  if profile.on_cpu then
    return variant <= window.FOR_FEW_CHANNELS
  end
  return variant <= WINDOW_FORMS or profile.features["local-memory"] and family.types.input.size > 1
end

function window.traits(family, profile, variant)
  local block = util.merged({ width = 2, height = 1 }, WINDOWS[window.form_of(variant) - 1] or {})
  if variant > WINDOW_FORMS and profile.on_cpu then
    return { lanes = 4, block = { width = 4, height = 1 }, record = { run = 4, unroll = 1 } }
  elseif variant > WINDOW_FORMS then
    return { lanes = 2, block = util.merged(block, { is_small = true }), record = { run = 2, unroll = 1 } }
  end
  -- A wider block converts each weight for more outputs.
  local converts_weights = family.types.weight and family.types.weight ~= family.types.accumulator
  if profile.on_cpu or block.stride == 1 or (block.stride and converts_weights) then
    block.width = 4
  end
  -- A CPU needs eight sums to hide the latency of each, and with bytes the cost of a block's addresses.
  if profile.on_cpu and (block.stride == 1 or has_bytes(family) and block.taps == 3) then
    block.width = 8
  end
  if block.stride == 1 and not profile.on_cpu and not profile.has_few_registers then
    block.height = 2
  end
  return { lanes = streaming_lanes(family, profile), block = block,
    record = { run = block.width, unroll = block.height } }
end

function window.trials(elements)
  return { { op = "max_pool", shape = { math.max(elements >> 19, 1), 64, 64, 128 }, variant = 3,
    options = { layout = { 1 }, window = { 3 }, stride = { 2 } } } }
end

return {
  ["product.general"] = { job = JOB, template = "product/general.cl", scalar = true, costs = { "least_split" } },
  ["product.finish"] = { job = JOB, template = "product/finish.cl", scalar = true },
  ["product.matvec"] = matvec.strategy,
  ["product.window"] = window,
  ["product.vector"] = vector,
  ["product.blocks"] = blocks,
  ["product.dots"] = dots,
  ["product.winograd"] = winograd,
  ["product.registers"] = registers,
  ["product.tiles"] = tiles,
  ["product.mma"] = on_tensor_cores(MMA, "mma", suits_mma),
  ["product.wgmma"] = on_tensor_cores(WGMMA, "wgmma", layer.fits_tensor_cores),
}
