-- The product engine's forms on 8-bit operands, and its product with block-quantised weights.

local layer = require("layer.op")
local shapes = require("lib.shapes")
local types = require("types")
local util = require("lib.util")

local BYTES = { types.u8, types.i8 }

local quantised = {}

-- In a pipeline, the input's zero point may follow the weights, and then the weights' own.
quantised.PRODUCT_FORMS = {}
for _, input in ipairs(BYTES) do
  for _, weight in ipairs(BYTES) do
    for count = 2, 4 do
      table.insert(quantised.PRODUCT_FORMS, { inputs = { table.unpack({ input, weight, input, weight }, 1, count) },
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

-- Adds the zero points' checks to a product's shape rule. `columns_back(shapes, options)` finds its columns.
function quantised.with_zero_points(rule, columns_back)
  return function(inputs, options)
    if inputs[3] then
      check_zero_points(inputs[3], 0, "the input takes one zero point")
    end
    if inputs[4] then
      check_zero_points(inputs[4], columns_back(inputs, options),
        "the weights take one zero point, or one for each output channel, shaped as a bias is")
    end
    return rule({ inputs[1], inputs[2] }, options)
  end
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

function nbits_fusion.family(signature, parts)
  local family = layer.fusion.family(signature, parts)
  family.bits, family.block = parts.options.bits[1], parts.options.block[1]
  return family
end

local NBITS_FORMS = {}
for _, type in ipairs(layer.TYPES) do
  for _, zero_points in ipairs({ {}, { types.u8 }, { type } }) do
    table.insert(NBITS_FORMS, { inputs = util.joined({ type, types.u8, type }, zero_points), accumulator = types.f32,
      result = type, only_in_pipelines = true })
  end
end

quantised.NBITS = { rules = "matmul_nbits", input_count = 3, mixed = NBITS_FORMS, is_only_mixed = true,
  shape = nbits_shape, fusion = nbits_fusion }

return quantised
