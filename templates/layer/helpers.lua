-- How the templates of the product, norm and attention engines find a tile, read its operands, and write its results
-- through the fused steps. runtime/engines/layer/result_job.h describes the job.

local add_factors = require("layer.helpers.factors")
local headers = require("lib.headers")
local util = require("lib.util")

local LIMITS = headers.read("engines/layer/result_job.h").limits

-- Where an operand's strides are. The weights have their own names for the first three.
local SLOTS = {
  image = LIMITS.KILN_IMAGE_SLOT, y = LIMITS.KILN_Y_SLOT, x = LIMITS.KILN_X_SLOT, column = LIMITS.KILN_COLUMN_SLOT,
  tap_y = LIMITS.KILN_IMAGE_SLOT, tap_x = LIMITS.KILN_Y_SLOT, channel = LIMITS.KILN_X_SLOT,
}

local function add_reading(h, program)
  local accumulator = program.family.types.accumulator
  h.offset_type = program.traits.lanes == 1 and "long" or "int"

  -- The accumulator's vectors, such as float4.
  function h.sum_type(lanes)
    return h.vector(accumulator, lanes)
  end
  h.SUM, h.SUM4, h.SUM16 = h.sum_type(1), h.sum_type(4), h.sum_type(16)

  function h.long_stride(operand, slot)
    return ("%s_info.delta[%d]"):format(operand, SLOTS[slot])
  end

  function h.stride(operand, slot)
    return ("(%s)%s"):format(h.offset_type, h.long_stride(operand, slot))
  end

  -- An operand's offset at `image`, `y` and `x`.
  function h.row_offset(operand)
    if operand.varies then
      return "0"
    end
    return ("image * %s + y * %s + x * %s"):format(h.stride(operand, "image"), h.stride(operand, "y"),
      h.stride(operand, "x"))
  end

  -- Whether a pointer, and what lies some strides from it, can be read as vectors.
  function h.is_aligned(operand, lanes, slots)
    if program.on_cpu then
      return "true"
    end
    local strides = util.map(slots, function(slot) return h.stride(operand, slot) end)
    return ("(((uint)(size_t)%s / %d | %s) & %d) == 0"):format(operand, operand.size, table.concat(strides, " | "),
      lanes - 1)
  end

  -- A stored vector. On a GPU it must be aligned.
  function h.vector_at(operand, offset, lanes)
    if lanes == 1 or program.on_cpu then
      return h.load(("%s + (%s)"):format(operand, offset), operand.type, lanes)
    end
    return ("*(global const %s *)(%s + (%s))"):format(h.vector(operand.type, lanes), operand, offset)
  end

  -- The same at any address. `arguments` are the pointer and the stride.
  function h.gathered(operand, arguments, lanes)
    local name = "gather_" .. h.vector(operand.type, lanes)
    return ("%s(%s)"):format(h.use(name, "layer/gather_rolled.cl", { type = operand.type, lanes = lanes }), arguments)
  end

  -- A stored vector of the operand, as the accumulator's type.
  function h.widened(raw, operand, lanes)
    return h.convert(h.decode(raw, operand.type, lanes), operand.type.compute, accumulator, lanes)
  end

  function h.widened_at(operand, offset, lanes)
    return h.widened(h.vector_at(operand, offset, lanes), operand, lanes)
  end

  function h.transposed(lines)
    return ("%s(%s)"):format(h.use("transpose_16", "layer/transpose_16.cl", {}), lines)
  end

  -- The name of a CPU's function.
  function h.rows_to_lanes(operand)
    return h.use("rows_to_lanes_" .. operand.type.name, "layer/rows_to_lanes.cl", { type = operand.type })
  end

  function h.multiply_add_function(lanes)
    return h.fast_fma(lanes, accumulator)
  end

  function h.multiply_add(a, b, c, lanes)
    return ("%s(%s, %s, %s)"):format(h.multiply_add_function(lanes), a, b, c)
  end

  function h.sum_of(value, lanes)
    if lanes == 1 then
      return value
    end
    return ("%s(%s)"):format(h.use("sum_of_x" .. lanes, "layer/sum_of.cl", { lanes = lanes }), value)
  end
end

local function add_writing(h, program, first_beside)
  local family = program.family

  local function inputs_from(first)
    return { table.unpack(program.operands, first + 1) }
  end

  -- The output, and the inputs that are read at each result's own place.
  function h.beside_results()
    return util.joined({ program.operands[1] }, inputs_from(first_beside))
  end

  -- Declares `image`, `y` and `x`.
  function h.locate_row(row)
    h.include("layer/locate_row.cl", { row = row })
  end

  -- Declares NAME_row at those, for the output and for what is read beside it.
  function h.find_rows()
    h.include("layer/find_rows.cl", {})
  end

  -- Whether `put` can take vectors. On a CPU the last one of a row may overlap the one before it.
  function h.takes_vectors(lanes)
    local tests = { (program.on_cpu and "job.result.columns >= %d" or "job.result.columns %% %d == 0"):format(lanes) }
    for index, operand in ipairs(h.beside_results()) do
      local by_column = h.stride(operand, "column")
      local test = ("%s == 1 && %s"):format(by_column, h.is_aligned(operand, lanes, { "image", "y", "x" }))
      if operand.varies == "never" then
        test = "true"
      elseif index > 1 and not operand.varies then
        test = ("(%s == 0 || (%s))"):format(by_column, test)
      end
      table.insert(tests, test)
    end
    return table.concat(tests, " && ")
  end

  -- What an input has at a column of the rows that were found, as it is stored.
  function h.beside_at(operand, column, lanes)
    local V, row, by_column = h.vector(operand.type, lanes), operand.name .. "_row", h.stride(operand, "column")
    if operand.varies == "never" then
      return ("(%s)*%s"):format(V, operand)
    elseif lanes == 1 then
      return ("%s[%s + %s * %s]"):format(operand, row, column, by_column)
    elseif operand.varies then
      return h.vector_at(operand, column, lanes)
    end
    return ("%s ? %s : (%s)%s[%s]"):format(by_column, h.vector_at(operand, row .. " + " .. column, lanes), V, operand,
      row)
  end

  -- Writes a stored value of the result's type at a column of the rows that were found. The value may use NAME_value.
  -- `held` may give some inputs' values, which are then not loaded.
  function h.put_stored(value, column, lanes, stream, held)
    if family.epilogue then
      local further = h.listed(inputs_from(family.own_count + 1), "@_value")
      value = h.apply(family.epilogue, lanes, h.commas(value, further))
    end
    h.include("layer/put.cl", { out = program.operands[1], loaded = inputs_from(first_beside), value = value,
      column = column, lanes = lanes, stream = stream or false, held = held or {} })
  end

  -- The same for sums.
  function h.put(sums, column, lanes, stream)
    h.put_stored(h.encode(sums, family.types.accumulator, family.types.result, lanes), column, lanes, stream)
  end
end

-- The inputs from number `first_beside` on are read at each result's own place. By default those are the inputs of the
-- fused steps.
return function(h, program, first_beside)
  local family = program.family
  h.on_cpu, h.result_type = program.on_cpu, family.types.result
  for index, variation in pairs(family.variations or {}) do
    program.operands[index + 1].varies = (index > family.own_count or family.prologue ~= nil) and variation
  end
  add_reading(h, program)
  add_factors(h, program)
  add_writing(h, program, first_beside or family.own_count + 1)

  local early_count, reopens = #program.operands, false

  -- The kernel's function, which starts with layer/open_tile.cl. `how` may say that tiles are taken `by_item`, or in
  -- `bands`, or that the kernel `reopens` its tile. Until then it reads only its own inputs, or `early_count` of them.
  -- `scratch` names a last operand of sums, which the planner adds.
  function h.tile_kernel(how, body)
    local early = program.operands
    reopens = how.reopens and h.has_few_registers or false
    if reopens then
      early_count = how.early_count or family.own_count
      early = { table.unpack(program.operands, 2, early_count + 1) }
    end
    for _, operand in ipairs(program.operands) do
      operand.is_untyped, operand.is_apart = true, true
    end
    local scratch = how.scratch and h.as_operand(how.scratch, family.types.accumulator, 1)
    if scratch then
      scratch.is_untyped, scratch.is_written = true, true
    end
    h.kernel(function()
      h.include("layer/open_tile.cl", { operands = early, by_item = how.by_item or false,
        bands = how.bands or false, group = program.traits.group or false, reopens = reopens })
      body()
    end, util.joined(program.operands, { scratch or nil }))
  end

  -- A kernel that `reopens` its tile writes its results in `body`. On a GPU with few registers, their places then take
  -- none before.
  function h.reopen_tile(body)
    local late = util.joined({ program.operands[1] }, { table.unpack(program.operands, early_count + 2) })
    h.include("layer/reopen_tile.cl", { operands = reopens and late, body = body })
  end

  -- The start of an input that the whole batch shares. One that is not early takes no registers.
  function h.start_of(input)
    return input:with(util.find(program.operands, input) > early_count + 1 and "(@ + @_info.base)" or "@")
  end

  function h.own_param(index)
    if family.own_params then
      return h.apply(family.own_params[index], 1, "")
    end
    return "param" .. index
  end

  -- A function of layer/ptx.cl.
  function h.ptx(name)
    h.use("ptx", "layer/ptx.cl", { type = family.types.input, weight = family.types.weight })
    return name
  end
end
