-- The product engine's forms on 8-bit operands, and its product with block-quantised weights.

local layer = require("layer.op")
local matvec = require("product.matvec_op")
local shapes = require("lib.shapes")
local types = require("types")
local util = require("lib.util")

local BYTES = { types.u8, types.i8 }

local quantised = {}

-- In a pipeline, the input's zero point may follow the weights, and then the weights' own.
local PRODUCT_FORMS = {}
for _, input in ipairs(BYTES) do
  for _, weight in ipairs(BYTES) do
    for count = 2, 4 do
      table.insert(PRODUCT_FORMS, { inputs = { table.unpack({ input, weight, input, weight }, 1, count) },
        accumulator = types.i32, result = types.i32, only_in_pipelines = count > 2 })
    end
  end
end

quantised.MAX_POOL_FORMS = util.map(BYTES, function(type)
  return { inputs = { type }, accumulator = types.i32, result = type, text = type.name }
end)

quantised.AVG_POOL_FORMS = util.map(BYTES, function(type)
  return { inputs = { type }, accumulator = types.f32, result = types.f32, text = type.name }
end)

-- `back` counts the axis that may be longer than 1 from the shape's end, or is 0 for none.
local function check_zero_points(shape, back, what)
  local fits = not shape.leading
  for place, extent in ipairs(shape) do
    fits = fits and (extent == 1 or place == #shape + 1 - back)
  end
  if not fits then
    shapes.fail("%s, but got the shape %s", what, shapes.format(shape))
  end
end

local function variation(shape, back)
  local found = "never"
  for place, extent in ipairs(shape) do
    if extent ~= 1 then
      found = math.type(extent) and place == #shape + 1 - back and found and "by_column"
    end
  end
  return not shape.leading and found
end

-- The fields of a product that takes bytes. `columns_back(shapes, options)` counts its columns' axis from the end.
function quantised.product(rule, columns_back)
  local fields = { mixed = PRODUCT_FORMS, fusion = util.merged(layer.fusion), has_f16_arithmetic = true }

  function fields.shape(inputs, options)
    if inputs[3] then
      check_zero_points(inputs[3], 0, "the input takes one zero point")
    end
    if inputs[4] then
      check_zero_points(inputs[4], columns_back(inputs, options),
        "the weights take one zero point, or one for each output channel, shaped as a bias is")
    end
    return rule({ inputs[1], inputs[2] }, options)
  end

  -- Fused steps can cost as much as a short sum, so a kernel is told which inputs are the same in every row.
  local function variations(parts)
    local found = {}
    for index = 3, #parts.shapes do
      found[index] = variation(parts.shapes[index], columns_back(parts.shapes, parts.options)) or nil
    end
    return found
  end

  function fields.fusion.key(parts)
    local found = variations(parts)
    return table.concat(util.map(util.sorted_keys(found), function(index) return index .. found[index] end))
  end

  function fields.fusion.family(signature, parts)
    return layer.fusion.family(signature, util.merged(parts, { variations = variations(parts) }))
  end

  return fields
end

function quantised.check_blocks(bits, block)
  if not math.type(bits) or not math.type(block) then
    shapes.fail("bits and block each take one number that does not depend on the inputs")
  elseif bits ~= 4 and bits ~= 8 or block < 16 or block & block - 1 ~= 0 then
    shapes.fail("bits must be 4 or 8, and block a power of two from 16 up")
  end
end

local function one_number(list, usual)
  return not list and usual or #list == 1 and list[1]
end

local function nbits_shape(inputs, options)
  local x, codes = table.unpack(inputs)
  local bits, block = one_number(options.bits, 4), one_number(options.block, 32)
  quantised.check_blocks(bits, block)
  if #codes ~= 2 or codes.leading or #x == 0 and not x.leading then
    shapes.fail("it takes an input with an axis and codes with two, but got %s and %s", shapes.format(x),
      shapes.format(codes))
  end
  options.bits, options.block, options.has_zero_points = { bits }, { block }, #inputs == 4
  return util.merged(x, { [math.max(#x, 1)] = codes[1] })
end

-- The bits and the block are compiled in.
local nbits_fusion = util.merged(layer.fusion)

function nbits_fusion.key(parts)
  return ("%d %d"):format(parts.options.bits[1], parts.options.block[1])
end

function nbits_fusion.options(parts)
  return { bits = parts.options.bits, block = parts.options.block, has_zero_points = parts.options.has_zero_points }
end

function nbits_fusion.family(signature, parts)
  local family = layer.fusion.family(signature, parts)
  family.bits, family.block = parts.options.bits[1], parts.options.block[1]
  return family
end

-- Weights of the wrong shapes are left to the plan, which names the mistake.
local function nbits_for_few_rows(node)
  local x, matrices = node.inputs[1], { table.unpack(node.inputs, 2) }
  local format = { bits = node.options.bits[1], block = node.options.block[1], quantises = node.options.may_quantise }
  local k, columns = x.shape[#x.shape], matrices[1].shape[1]
  for index, matrix in ipairs(matrices) do
    local length = math.type(k) and (index == 1 and k * format.bits // 8 or k // format.block)
    if matrix.kind ~= "constant" or #matrix.shape ~= 2 or matrix.shape[1] ~= columns or matrix.shape[2] ~= length then
      return nil
    end
  end
  return matvec.form(node, matrices, format)
end

local NBITS_FORMS = {}
for _, type in ipairs(layer.TYPES) do
  for _, zero_points in ipairs({ {}, { types.u8 }, { type } }) do
    table.insert(NBITS_FORMS, { inputs = util.joined({ type, types.u8, type }, zero_points), accumulator = types.f32,
      result = type, only_in_pipelines = true })
  end
end

quantised.NBITS = { rules = "matmul_nbits", input_count = 3, mixed = NBITS_FORMS, is_only_mixed = true,
  shape = nbits_shape, fusion = nbits_fusion, for_few_rows = nbits_for_few_rows, has_f16_arithmetic = true,
  built_options = { { name = "may_quantise", kind = "flag" } } }

return quantised
