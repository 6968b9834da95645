-- gather.

local axes = require("library.axes")
local shapes = require("lib.shapes")
local types = require("types")
local util = require("lib.util")

local LINE = "library/gather_line.cl"

local gather = {
  help = "Takes the slices along an axis that indices name.",
  types = types.of("bool integer float complex"), inputs = { "data", "indices" }, outputs = { "output" },
  options = { axes.option(0) }, list_type = types.i32,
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
        forms[#forms + 1] = { axes.spell("data", rank), axes.spell("indices", index_rank), axis = axis,
          other_axis = axis - rank }
      end
    end
  end
  return forms
end

local function reshaped(kit, node, shape)
  return shapes.same(node.shape, shape) and node or kit:view("reshape", node, { shape = shape })
end

function gather.body(kit, options, data, indices)
  local shape = data.shape
  if shape.leading or indices.shape.leading then
    shapes.fail("it needs to know the ranks of its inputs; state the axes of the pipeline's inputs")
  end
  local place = axes.place(data, options.axis)
  local has_inner = place < #shape
  local flat = { axes.product(shape, 1, place - 1), shape[place],
    has_inner and axes.product(shape, place + 1, #shape) or nil }
  local index = indices.type.signed and "indices(i) < 0 ? indices(i) + n : indices(i)" or "indices(i)"
  local result = kit:rearrange({ reshaped(kit, data, flat),
    reshaped(kit, indices, { axes.product(indices.shape, 1, #indices.shape) }) }, {
    inputs = { has_inner and "data[outer, n, inner]" or "data[outer, n]", "indices[count]" },
    over = "o < outer, i < count" .. (has_inner and ", j < inner" or ""),
    expr = ("data(o, %s%s)"):format(index, has_inner and ", j" or ""),
    work = { line = { cpu = LINE, gpu = LINE, along = #flat, length = 4096 } },
  }, {})
  return reshaped(kit, result, util.joined(util.joined({ table.unpack(shape, 1, place - 1) }, indices.shape),
    { table.unpack(shape, place + 1) }))
end

return { gather = gather }
