-- The product engine: matmul, convolutions and pools. gen/lua/engines.lua describes these fields.

local layer = require("layer.op")
local rules = require("product.shapes")
local strategies = require("product.strategies")
local util = require("lib.util")

local FOR_MATRICES = { "product.general", "product.vector", "product.blocks", "product.registers", "product.tiles",
  "product.mma", "product.wgmma" }
local FOR_POOLS = { "product.general", "product.window" }

-- With fewer, a copy costs more than gathering them does.
local LEAST_CHANNELS_TO_MOVE = 8

local function may_be(size, number)
  return not math.type(size) or size == number
end

local function is_useful_tile(kernel, columns, weights)
  local tile_of = strategies[kernel.strategy].tile_of
  local tile = tile_of and math.type(columns) and tile_of(kernel.variant)
  local is_too_wide = tile and tile.columns > 64 and columns <= tile.columns // 2
  local is_too_narrow = tile and tile.columns < 64 and tile.rows > tile.columns and columns > 96
  local is_for_other_weights = weights.is_packed and kernel.variant
    and kernel.variant > (kernel.strategy == "product.vector" and 1 or 4)
  return not (is_too_wide or is_too_narrow or is_for_other_weights)
end

local function is_useful_matmul(kernel, node)
  local weights = node.inputs[2]
  return is_useful_tile(kernel, #weights.shape > 1 and weights.shape[#weights.shape] or nil, weights)
end

local function is_useful_window(kernel, node)
  local options, weights = node.options, kernel.family.own_count == 2 and node.inputs[2]
  if kernel.strategy == "product.general" or weights and #weights.shape < 3 then
    return true
  end
  local function last(list)
    return list and list[#list] or 1
  end
  local groups, shape = last(options.groups), weights and weights.shape
  local is_depthwise = not weights or may_be(shape[2], 1) and (shape[1] == groups or not math.type(shape[1] - groups))
  local taps = last(shape or options.window)
  if kernel.strategy == "product.window" then
    local variant = kernel.family.op == "conv_transpose" and 1
      or strategies["product.window"].variant_for(taps, last(options.stride), last(options.dilation))
    return is_depthwise and kernel.variant == (variant or kernel.variant)
  elseif shape[1] == groups and shape[2] == 1 or kernel.strategy == "product.vector" and node.shape[3] ~= 1 then
    return false
  end
  return is_useful_tile(kernel, kernel.family.op == "conv" and shape[1] // groups or shape[2], weights)
end

local function channels_last(rank)
  return rank == 4 and { 1, 3, 4, 2 } or rank == 3 and { 1, 3, 2 } or nil
end

local function storage(node)
  return node.options.layout ~= "nhwc" and not node.shape.leading and channels_last(#node.shape) or nil
end

-- `weight_order` lists the places of the weights' first two axes, with the one that holds the columns last.
local function window_op(name, weight_order)
  local function input_storage(index, shape, options)
    if index == 2 then
      return #shape >= 3 and #shape <= 4 and util.joined({ 3, #shape == 4 and 4 or nil }, weight_order) or nil
    end
    local is_wide = not math.type(shape[2]) or shape[2] >= LEAST_CHANNELS_TO_MOVE
    return is_wide and (shape[3] ~= 1 or (shape[4] or 1) ~= 1) and storage({ shape = shape, options = options }) or nil
  end
  return layer.op({ rules = name, input_count = weight_order and 2 or 1, storage = storage,
    shape = name == "conv_transpose" and rules.spread or rules.slid, is_useful = is_useful_window,
    input_storage = weight_order and input_storage or nil,
    strategies = weight_order and util.joined(FOR_MATRICES, { "product.window" }) or FOR_POOLS,
    finished_by = weight_order and "product.finish" })
end

return {
  strategies = strategies,
  ops = {
    matmul = layer.op({ rules = "matmul", input_count = 2, strategies = FOR_MATRICES, finished_by = "product.finish",
      shape = rules.matmul, is_useful = is_useful_matmul,
      input_storage = function(index, shape) return index == 2 and #shape == 2 and { 1, 2 } or nil end }),
    conv = window_op("conv", { 2, 1 }),
    conv_transpose = window_op("conv_transpose", { 1, 2 }),
    max_pool = window_op("max_pool"),
    avg_pool = window_op("avg_pool"),
  },
}
