-- gather, gather_along, gather_nbits and check_index.

local axes = require("library.axes")
local quantised = require("product.quantised_ops")
local shapes = require("lib.shapes")
local types = require("types")
local util = require("lib.util")

local LINE = "library/gather_line.cl"

local gather = {
  help = "Takes the slices along an axis that indices name.",
  types = types.of("bool integer float complex"), inputs = { "data", "indices" }, outputs = { "output" },
  options = { axes.option(0) }, list_type = types.i32,
  pipeline_options = { { name = "checked", kind = "flag", usual = false, is_static = true } },
}

function gather.others()
  return { { types.i32 }, { types.i64 } }
end

function gather.also(given)
  return #given == 2 and given[2].class == "integer"
end

function gather.forms()
  local forms = {}
  for rank = 1, 5 do
    for axis = 0, rank - 1 do
      for index_rank = 0, 4 do
        forms[#forms + 1] = { axes.format("data", rank), axes.format("indices", index_rank), axis = axis,
          other_axis = axis - rank }
      end
    end
  end
  return forms
end

local function reshaped(kit, node, shape)
  if shapes.same(node.shape, shape) then
    return node
  end
  return kit:view("reshape", node, { shape = shape })
end

local function from_start(index, type)
  if type.signed then
    return ("%s < 0 ? %s + n : %s"):format(index, index, index)
  end
  return index
end

-- Makes a formula report an index that is outside `n`. Its indices must be its last input so far.
local function add_check(kit, inputs, fields, with)
  local fault, site = kit:fault()
  table.insert(inputs, fault)
  table.insert(fields.inputs, "fault[4]")
  fields.long, fields.work.prologue, with.site = { "site" }, "library/check_element.cl", site
end

function gather.body(kit, options, data, indices)
  local shape = data.shape
  if shape.leading or indices.shape.leading then
    shapes.fail("it needs to know the ranks of its inputs; state the axes of the pipeline's inputs")
  end
  local place, index = axes.place(data, options.axis), from_start("indices(i)", indices.type)
  local flat = { shapes.count(shape, 1, place - 1), shape[place] }
  local fields = { inputs = { "data[outer, n]", "indices[count]" }, over = "o < outer, i < count",
    expr = ("data(o, %s)"):format(index) }
  if place < #shape then
    flat[3] = shapes.count(shape, place + 1)
    fields = { inputs = { "data[outer, n, inner]", "indices[count]" }, over = "o < outer, i < count, j < inner",
      expr = ("data(o, %s, j)"):format(index) }
  end
  fields.work = { line = { cpu = LINE, gpu = LINE, along = #flat, length = 4096 } }
  local inputs, with = { reshaped(kit, data, flat), reshaped(kit, indices, { shapes.count(indices.shape) }) }, {}
  if options.checked then
    add_check(kit, inputs, fields, with)
  end
  local result_shape = util.joined(util.joined({ table.unpack(shape, 1, place - 1) }, indices.shape),
    { table.unpack(shape, place + 1) })
  return reshaped(kit, kit:rearrange(inputs, fields, with), result_shape)
end

local gather_along = {
  types = gather.types, inputs = gather.inputs, others = gather.others, only_in_pipelines = true,
  options = gather.pipeline_options,
}

function gather_along.body(kit, options, data, indices)
  local inputs, with = { data, indices }, {}
  local fields = { inputs = { "data[n]", "indices[count]" }, over = "i < count", work = {},
    expr = ("data(%s)"):format(from_start("indices(i)", indices.type)) }
  if options.checked then
    add_check(kit, inputs, fields, with)
  end
  return kit:rearrange(inputs, fields, with)
end

local gather_nbits = {
  types = { types.u8 }, inputs = { "codes", "indices", "scales", "zero_points" }, only_in_pipelines = true,
  options = { { name = "bits", kind = "size", usual = 4 }, { name = "block", kind = "size", usual = 32 },
    gather.pipeline_options[1] },
}

function gather_nbits.others()
  return { { types.i64, types.f32 }, { types.i64, types.f32, types.u8 } }
end

function gather_nbits.also(given)
  local has_scales = given[3].class == "float" and given[3].compute == types.f32
  return given[2].class == "integer" and has_scales and util.find({ types.u8, given[3] }, given[4] or types.u8)
end

function gather_nbits.body(kit, options, codes, indices, scales, zero_points)
  local bits, block = options.bits, options.block
  quantised.check_blocks(bits, block)
  if #codes.shape ~= 2 or #scales.shape ~= 2 or indices.shape.leading then
    shapes.fail("its codes and scales need two axes, and its indices a known rank")
  end
  local width = scales.shape[2] * block
  kit:require_equal(codes.shape[2] * 8, width * bits, "it needs a scale for each block of codes")
  local inputs, with = { codes, scales, zero_points }, { width = width }
  local fields = { inputs = { "codes[n, bytes]", "scales[n, blocks]", zero_points and "zeros[n, blocks]" },
    over = "i < count, j < width", output = scales.type.name, work = {},
    let = { "long row = " .. from_start("indices(i)", indices.type),
      ("int code = codes(row, j / %d) >> j %% %d * %d & %d"):format(8 // bits, 8 // bits, bits, (1 << bits) - 1) },
    expr = ("(code - %s) * scales(row, j / %d)"):format(
      zero_points and ("zeros(row, j / %d)"):format(block) or 1 << bits - 1, block) }
  table.insert(inputs, reshaped(kit, indices, { shapes.count(indices.shape) }))
  table.insert(fields.inputs, "indices[count]")
  if options.checked then
    add_check(kit, inputs, fields, with)
  end
  return reshaped(kit, kit:formula(inputs, fields, with), util.joined(indices.shape, { width }))
end

local check_index = {
  types = { types.i32, types.i64 }, inputs = { "indices" }, only_in_pipelines = true,
  options = { { name = "extent", kind = "size" } },
}

function check_index.body(kit, options, indices)
  kit:require(options.extent, "extent cannot be negative")
  local fields = { inputs = { "indices[count]" }, over = "i < count", output = "i64", work = {},
    expr = from_start("indices(i)", indices.type) }
  local inputs, with = { indices }, { n = options.extent }
  if #indices.shape == 0 then
    inputs[1] = kit:view("reshape", indices, { shape = { -1 } })
  end
  add_check(kit, inputs, fields, with)
  fields.long = { "site", "n" }
  return reshaped(kit, kit:formula(inputs, fields, with), indices.shape)
end

return { gather = gather, gather_along = gather_along, gather_nbits = gather_nbits, check_index = check_index }
