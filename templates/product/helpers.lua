-- How the templates of the product, norm and attention engines find a tile, and write its results through the fused
-- steps. runtime/engines/product/result_job.h describes the job.

local headers = require("lib.headers")
local new_sides = require("product.sides")
local types = require("types")
local util = require("lib.util")

local LIMITS = headers.read("engines/product/result_job.h").limits
local SLOTS = { image = LIMITS.KILN_IMAGE_SLOT, y = LIMITS.KILN_Y_SLOT, x = LIMITS.KILN_X_SLOT,
  column = LIMITS.KILN_COLUMN_SLOT, tap_y = 4, tap_x = 5, channel = 6 }

return function(h, program)
  local family = program.family
  h.on_cpu, h.element, h.new_sides = program.on_cpu, family.element, new_sides
  h.offset_type = program.traits.lanes == 1 and "long" or "int"
  h.has_window, h.has_weights = family.op ~= "matmul", family.own_count == 2

  -- The inputs that are read at each result's own place.
  local function loaded()
    return { table.unpack(program.operands, (family.op:find("norm") and 1 or family.own_count) + 2) }
  end

  function h.beside_results()
    return util.joined({ program.operands[1] }, loaded())
  end

  -- The kernel's function. It declares the tile's `item`, `part`, `first_row` and `first_column`, and moves each
  -- pointer to the item. `how` may say that each work-item has a tile, or that tiles go in `bands`.
  function h.tile_kernel(how, body)
    for _, operand in ipairs(program.operands) do
      operand.is_untyped, operand.is_apart = true, true
    end
    h.kernel(function()
      h.include("product/open_tile.cl", { operands = program.operands, by_item = how.by_item or false,
        bands = how.bands or false, group = program.traits.group or false })
      body()
    end)
  end

  function h.stride(operand, slot)
    return ("(%s)%s_info.delta[%d]"):format(h.offset_type, operand, SLOTS[slot])
  end

  -- An operand's offset at `image`, `y` and `x`.
  function h.row_offset(operand)
    return ("image * %s + y * %s + x * %s"):format(h.stride(operand, "image"), h.stride(operand, "y"),
      h.stride(operand, "x"))
  end

  -- Declares `image`, `y` and `x`.
  function h.split_row(row)
    h.include("product/split_row.cl", { row = row })
  end

  -- Declares NAME_row at those, for the output and for what is read beside it.
  function h.find_rows()
    h.include("product/find_rows.cl", {})
  end

  -- Whether a pointer, and what lies some strides from it, can be read as vectors.
  function h.is_aligned(operand, lanes, slots)
    local strides = util.map(slots, function(slot) return h.stride(operand, slot) end)
    return program.on_cpu and "true" or ("(((uint)(size_t)%s / %d | %s) & %d) == 0"):format(operand, operand.size,
      table.concat(strides, " | "), lanes - 1)
  end

  -- A vector that is aligned, if the device needs that.
  function h.vector_at(operand, offset, lanes)
    local pointer = ("%s + (%s)"):format(operand, offset)
    return (lanes == 1 or program.on_cpu) and h.load(pointer, operand.type, lanes)
      or ("*(global const %s *)(%s)"):format(h.vector(operand.type, lanes), pointer)
  end

  -- The same as floats.
  function h.floats_at(operand, offset, lanes)
    return h.decode(h.vector_at(operand, offset, lanes), operand.type, lanes)
  end

  -- Whether `put` can take vectors. On a CPU the last one of a row may overlap the one before it.
  function h.takes_vectors(lanes)
    local tests = { program.on_cpu and "job.result.columns >= " .. lanes
      or ("job.result.columns %% %d == 0"):format(lanes) }
    for index, operand in ipairs(h.beside_results()) do
      local by_column = h.stride(operand, "column")
      local test = ("%s == 1 && %s"):format(by_column, h.is_aligned(operand, lanes, { "image", "y", "x" }))
      tests[#tests + 1] = index == 1 and test or ("(%s == 0 || (%s))"):format(by_column, test)
    end
    return table.concat(tests, " && ")
  end

  -- Writes a stored value of the element type at a column of the rows that were found. The value may use NAME_value.
  function h.put_stored(value, column, lanes, stream)
    local further = { table.unpack(program.operands, family.own_count + 2) }
    h.include("product/put.cl", { out = program.operands[1], loaded = loaded(), column = column, lanes = lanes,
      stream = stream or false,
      value = family.epilogue and h.apply(family.epilogue, lanes, h.commas(value, h.listed(further, "@_value")))
        or value })
  end

  function h.put(floats, column, lanes, stream)
    h.put_stored(h.encode(floats, types.f32, family.element, lanes), column, lanes, stream)
  end

  -- Where a split sum's part goes.
  function h.partial_at(row, column)
    return ("partials + ((item * job.result.parts + part) * job.result.rows + %s) * job.result.columns + %s")
      :format(row, column)
  end

  function h.own_param(index)
    return family.own_params and h.apply(family.own_params[index], 1, "") or "param" .. index
  end

  function h.multiply_add(a, b, c, lanes)
    return ("%s(%s, %s, %s)"):format(h.use("multiply_add_x" .. lanes, "product/multiply_add.cl", { lanes = lanes }), a,
      b, c)
  end

  function h.sum_of(value, lanes)
    return lanes == 1 and value
      or ("%s(%s)"):format(h.use("sum_of_x" .. lanes, "product/sum_of.cl", { lanes = lanes }), value)
  end

  -- A window's `total` with one more value.
  function h.combined(total, value, weight, lanes)
    return h.has_weights and h.multiply_add(value, weight, total, lanes) or family.op == "avg_pool"
      and ("%s + %s"):format(total, value) or ("@ > $ || @ != @ ? @ : $"):gsub("[@$]", { ["@"] = value, ["$"] = total })
  end

  -- A window's result from its total, at the output's y and x.
  function h.settled(total, y, x)
    if family.op ~= "avg_pool" then
      return total
    end
    local count = h.use("COUNTED_TAPS", "product/counted_taps.cl", {})
    return ("%s / (float)max(%s(job.y, %s) * %s(job.x, %s), 1)"):format(total, count, y, count, x)
  end

  h.identity = family.op == "max_pool" and "-INFINITY" or "0.0f"

  -- A function of product/ptx.cl.
  function h.ptx(name)
    h.use("ptx", "product/ptx.cl", { type = family.element })
    return name
  end
end
