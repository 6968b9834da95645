-- The product engine: matmul, convolutions and pools. gen/lua/engines.lua describes these fields.

local layer = require("layer.op")
local matvec = require("product.matvec_op")
local quantised = require("product.quantised_ops")
local rules = require("product.shapes")
local shapes = require("lib.shapes")
local strategies = require("product.strategies")
local util = require("lib.util")

local FOR_MATRICES = { "product.general", "product.vector", "product.blocks", "product.dots", "product.registers",
  "product.tiles", "product.mma", "product.wgmma" }
local FOR_POOLS = { "product.general", "product.window" }

-- With fewer, a copy costs more than gathering them does.
local LEAST_CHANNELS_TO_MOVE = 8

local MOST_F16_TAPS, MOST_LOADING_COLUMNS, CPU_LANES = 25, 384, 16

local function may_be(size, number)
  return not math.type(size) or size == number
end

local function is_k_major(matrix)
  return matrix.packed_as ~= nil and #matrix.shape == 2 and matrix.packed_as[1] == 2
end

local function is_useful_tile(kernel, columns, node)
  local strategy, weights = strategies[kernel.strategy], node.inputs[2]
  local has_order = weights.packed_as and weights.type.size > 1 and strategy.is_k_major
  if has_order and strategy.is_k_major(kernel.variant) ~= is_k_major(weights) then
    return false
  elseif node.has_many_rows and kernel.strategy == "product.vector" then
    return false
  elseif not strategy.tile_of or not math.type(columns) then
    return true
  end
  local tile = strategy.tile_of(kernel.variant)
  local is_too_wide = tile.columns > 64 and columns <= tile.columns // 2
  local is_too_narrow = tile.columns < 64 and tile.rows > tile.columns and columns > 96
  return not is_too_wide and not is_too_narrow
end

local function is_useful_matmul(kernel, node)
  local weights = node.inputs[2]
  if #weights.shape < 2 then
    return is_useful_tile(kernel, nil, node)
  end
  return is_useful_tile(kernel, weights.shape[#weights.shape], node)
end

local function is_useful_nbits(kernel, node)
  return is_useful_tile(kernel, node.inputs[2].shape[1], node)
end

-- Of an option that is 1 by default.
local function last(list)
  return list and list[#list] or 1
end

local function is_useful_variant(kernel, taps, node)
  local window, options = strategies["product.window"], node.options
  local channels = node.shape[options.layout == "nhwc" and #node.shape or 2]
  if kernel.family.op == "conv_transpose" then
    return kernel.variant == 1
  elseif kernel.variant == window.FOR_FEW_CHANNELS and not (math.type(channels) and channels >= CPU_LANES) then
    return true
  end
  local form = window.form_for(taps, last(options.stride), last(options.dilation))
  return form == nil or form == window.form_of(kernel.variant)
end

local function is_useful_pool(kernel, node)
  return kernel.strategy == "product.general" or is_useful_variant(kernel, last(node.options.window), node)
end

local function is_depthwise(weights, options)
  return weights[1] == last(options.groups) and weights[2] == 1
end

local function may_take_patches(weights, options)
  local has_vectors = not math.type(weights[2]) or weights[2] >= CPU_LANES
  return #weights == 4 and may_be(weights[3], 3) and may_be(weights[4], 3) and may_be(last(options.stride), 1)
    and has_vectors
end

local function is_useful_conv(kernel, node)
  local weights = node.inputs[2]
  local shape, groups = weights.shape, last(node.options.groups)
  if kernel.strategy == "product.general" or #shape < 3 then
    return true
  elseif kernel.strategy == "product.window" then
    local may_be_depthwise = may_be(shape[2], 1) and (shape[1] == groups or not math.type(shape[1] - groups))
    return may_be_depthwise and is_useful_variant(kernel, last(shape), node)
  elseif is_depthwise(shape, node.options) and groups ~= 1 then
    return false
  elseif kernel.strategy == "product.vector" and node.shape[3] ~= 1 then
    return false
  elseif kernel.strategy == "product.winograd" then
    return may_take_patches(shape, node.options)
  end
  return is_useful_tile(kernel, kernel.family.op == "conv" and shape[1] // groups or shape[2], node)
end

-- A depthwise kernel would add up its whole window in f16.
local function may_be_wide_depthwise(node)
  local shape = node.inputs[2].shape
  local taps = #shape >= 3 and not shape.leading and shape[3] * (shape[4] or 1)
  return not taps or may_be(shape[2], 1) and not (math.type(taps) and taps <= MOST_F16_TAPS)
end

-- By rank.
local CHANNELS_LAST = { [3] = { 1, 3, 2 }, [4] = { 1, 3, 4, 2 } }
local TAPS = { [3] = { 3 }, [4] = { 3, 4 } }

local function result_layout(node)
  if node.options.layout == "nhwc" or node.shape.leading then
    return nil
  end
  return CHANNELS_LAST[#node.shape]
end

local function reads_channels_last(node)
  local input = node.inputs[1]
  return input.layout ~= nil and input.layout[#input.layout] == 2
end

local function conv_needs_layout(node)
  return is_depthwise(node.inputs[2].shape, node.options) and reads_channels_last(node)
end

-- A kernel takes bytes in runs, which even three channels make worth a copy.
local function image_layout(shape, options, type)
  local is_narrow = type.size > 1 and math.type(shape[2]) and shape[2] < LEAST_CHANNELS_TO_MOVE
  local is_one_pixel = shape[3] == 1 and (shape[4] or 1) == 1
  if is_narrow or is_one_pixel or type.size == 1 and shape[2] == 1 then
    return nil
  end
  return result_layout({ shape = shape, options = options })
end

-- Every device's dot product takes neighbouring bytes of k, and matvec neighbouring floats.
local function matmul_layout(index, shape, options, type)
  if index == 2 and #shape == 2 then
    return (type.size == 1 or options.few_rows) and { 2, 1 } or { 1, 2 }
  elseif index == 1 and #shape >= 2 and math.type(shape[#shape]) and shape[#shape] >= LEAST_CHANNELS_TO_MOVE then
    return util.merged(util.range(#shape), { only_rows = true })
  end
  return nil
end

-- Each tile of columns applies a prologue again, and kernels apply it to whole vectors.
local function suits_prologue(node, channels, columns)
  return #node.inputs == 2 and node.inputs[1].type.class == "float" and not node.shape.leading
    and math.type(channels) and channels % 8 == 0 and math.type(columns) and columns <= MOST_LOADING_COLUMNS
    and shapes.count(node.shape, 2) ~= columns
end

local function matmul_channels_to_load(node)
  local weights = node.inputs[2].shape
  return #weights == 2 and not weights.leading and not node.options.few_rows
    and suits_prologue(node, weights[1], weights[2]) and #node.shape
end

-- Padding would have to stay 0.
local function conv_channels_to_load(node)
  local weights, options = node.inputs[2].shape, node.options
  local is_pointwise = #weights >= 3 and shapes.count(weights, 3) == 1 and last(options.groups) == 1
    and util.all(options.padding or {}, function(width) return width == 0 end)
  return is_pointwise and options.layout ~= "nhwc" and suits_prologue(node, weights[2], weights[1]) and 2
end

local function matmul_columns_back(inputs)
  return math.min(#inputs[2] - 1, 1)
end

local function channels_back(inputs, options)
  return options.layout == "nhwc" and 1 or #inputs[2] - 1
end

-- `channels` and `columns` are the places of the weights' axes for the input's channels and for the result's.
local function conv(name, channels, columns)
  local function input_layout(index, shape, options, type)
    if index == 1 then
      return image_layout(shape, options, type)
    elseif index > 2 or not TAPS[#shape] then
      return nil
    end
    if type.size == 1 and not is_depthwise(shape, options) then
      return util.merged(util.joined(util.joined({ columns }, TAPS[#shape]), { channels }), { is_dense = true })
    end
    return util.joined(TAPS[#shape], { channels, columns })
  end
  local fields = quantised.product(rules[name], channels_back)
  local own_strategies = { "product.window" }
  if name == "conv" then
    table.insert(own_strategies, "product.winograd")
    fields.loading_rules, fields.fusion.channels_to_load = "loading_conv", conv_channels_to_load
  end
  return layer.op(util.merged(fields, { rules = name, input_count = 2,
    layout = result_layout, input_layout = input_layout, is_useful = is_useful_conv,
    needs_layout = conv_needs_layout, needs_f32_sums = may_be_wide_depthwise,
    strategies = util.joined(FOR_MATRICES, own_strategies), finished_by = "product.finish" }))
end

local function pool(name, mixed)
  return layer.op({ rules = name, input_count = 1, layout = result_layout, shape = rules.conv,
    needs_layout = reads_channels_last, is_useful = is_useful_pool, strategies = FOR_POOLS, mixed = mixed })
end

-- Packed weights are a transpose of the matrix that matvec takes.
local function matmul_for_few_rows(node)
  local weights = node.inputs[2]
  if weights.type.size > 1 and is_k_major(weights) then
    return matvec.form(node, { weights.inputs[1] }, {})
  end
  return nil
end

local function matmul()
  local fields = quantised.product(rules.matmul, matmul_columns_back)
  fields.loading_rules, fields.fusion.channels_to_load = "loading_matmul", matmul_channels_to_load
  function fields.fusion.is_specialised(node)
    return layer.fusion.is_specialised(node) or node.options.few_rows ~= nil
  end
  function fields.fusion.options()
    return {}
  end
  return layer.op(util.merged(fields, { rules = "matmul", input_count = 2, strategies = FOR_MATRICES,
    finished_by = "product.finish", is_useful = is_useful_matmul, input_layout = matmul_layout,
    for_few_rows = matmul_for_few_rows, built_options = { { name = "few_rows", kind = "flag" } } }))
end

return {
  strategies = strategies,
  inner_ops = { matvec = matvec.op },
  ops = {
    matmul = matmul(),
    matmul_nbits = layer.op(util.merged(quantised.NBITS, { strategies = FOR_MATRICES, finished_by = "product.finish",
      is_useful = is_useful_nbits })),
    conv = conv("conv", 2, 1),
    conv_transpose = conv("conv_transpose", 1, 2),
    max_pool = pool("max_pool", quantised.MAX_POOL_FORMS),
    avg_pool = pool("avg_pool", quantised.AVG_POOL_FORMS),
  },
}
