-- What the attention engine's templates add to the layers' helpers.

local add_shared = require("layer.helpers")
local steps = require("lib.steps")
local types = require("types")

local function add_cache(h, program)
  local family, operands = program.family, program.operands
  h.head, h.rotated, h.is_interleaved = family.head, family.rotated, family.interleaved
  h.rotation = family.rotation ~= nil and operands[family.rotation + 1]
  operands[3].is_written, operands[4].is_written = true, true

  -- `lanes` floats of a new query or key, from `at` on, as the rotation of the position `x` leaves them.
  function h.turned(row, by_column, x, at, lanes)
    local name = h.use("turned_x" .. lanes, "attention/turned.cl", { lanes = lanes, input = operands[2] })
    local rotation = h.rotation and ("%s + %s * %s, %s"):format(h.rotation, x, h.stride(h.rotation, "x"),
      h.stride(h.rotation, "column"))
    return ("%s(%s)"):format(name, h.commas(row, by_column, rotation, at))
  end
end

local function add_scores(h, program)
  local family, mask = program.family, h.mask
  local has_flags = mask and mask.type.class ~= "float"
  h.has_bool_mask = has_flags
  h.fill = steps.literal(types.f32, family.fill_bits or steps.default_bits(types.f32, -math.huge))

  -- One element of the mask. The query and the key must exist. `y` is the head, where it is not part of the batch.
  function h.mask_at(query, key, y)
    local offset = ("%s * %s + %s * %s"):format(query, h.stride(mask, "x"), key, h.stride(mask, "column"))
    local raw = h.vector_at(mask, y and ("%s * %s + %s"):format(y, h.stride(mask, "y"), offset) or offset, 1)
    return has_flags and ("(%s != 0)"):format(raw) or h.decode(raw, mask.type, 1)
  end

  -- e to a power that is not above 0.
  function h.exponential(power, lanes)
    return ("%s(%s)"):format(h.use("exponential_x" .. lanes, "softmax/exponential.cl",
      { type = types.f32, lanes = lanes, up_to_a_factor = false }), power)
  end

  function h.scaled(product, lanes)
    if not family.soft_cap then
      return product .. " * scale"
    end
    return ("%s(%s * scale)"):format(h.use("capped_x" .. lanes, "attention/capped.cl",
      { lanes = lanes, cap = family.soft_cap }), product)
  end

  -- Whether a query sees a key, by their places. Either may be a vector.
  function h.sees(query, key)
    local test = ("%s < keys && %s <= %s + latest"):format(key, key, query)
    return h.window and ("%s && %s > %s + past - %d"):format(test, key, query, h.window) or test
  end

  -- The score for a product. The query must exist. The mask's element is read unless it is `held`.
  function h.score(product, query, key, y, held)
    local score, element = h.scaled(product, 1), held or mask and h.mask_at(query, key, y)
    if has_flags then
      score = ("(%s ? %s : %s)"):format(element, score, h.fill)
    elseif mask and family.soft_cap then
      score = ("%s + %s"):format(score, element)
    elseif mask then
      score = h.multiply_add(product, "scale", element, 1)
    end
    return ("%s ? %s : -INFINITY"):format(h.sees(query, key), score)
  end

  -- What scores are taken from: their maximum, unless all so far are masked.
  function h.base_of(running_max, lanes)
    return ("%s == -INFINITY ? (%s)0 : %s"):format(running_max, h.vector(types.f32, lanes), running_max)
  end

  -- A sink is a first key that has no value. These start a query's maximum and its sum.
  function h.first_max(y)
    local sinks = family.sinks and program.operands[family.sinks + 1]
    return sinks and ("%s[%s * %s]"):format(sinks, y or 0, h.stride(sinks, "y")) or "-INFINITY"
  end
  h.first_sum = family.sinks and "1.0f" or "0.0f"
end

local function add_results(h, program)
  -- Divides by the sum of the weights, which is 0 if the query sees no key. With no keys at all, any guard gives 0.
  function h.weighted(sum, running_sum, lanes)
    local zero = ("(%s)0"):format(h.vector(types.f32, lanes))
    return ("(%s == 0 ? %s : %s / %s)"):format(h.guard == "empty" and running_sum or "keys", zero, sum, running_sum)
  end

  -- Whether a softmax's weights are NaN: a score is NaN or infinity, or every score is minus infinity.
  function h.has_nan_weights(running_sum)
    return ("!(%s > 0)"):format(running_sum)
  end

  -- What the guard "nan" gives at a column for such a query.
  function h.weighed_by_zero(column)
    if h.has_cache then
      return "0.0f"
    end
    local values = program.operands[4]
    local name = h.use("weigh_by_zero", "attention/weigh_by_zero.cl", { type = values.type })
    return ("%s(%s + %s * %s, %s, keys)"):format(name, values, column, h.stride(values, "column"),
      h.stride(values, "x"))
  end

  -- Writes one result of the rows that were found.
  function h.put_weighted(sum, running_sum, column)
    local result = h.weighted(sum, running_sum, 1)
    if h.guard == "nan" then
      result = ("%s ? %s : %s"):format(h.has_nan_weights(running_sum), h.weighed_by_zero(column), result)
    end
    h.put(("(%s)"):format(result), column, 1)
  end

  -- Declares the rows of a query, for `put`.
  function h.find_query(query)
    h.locate_row(query)
    h.find_rows()
  end

  -- Where a split of the keys leaves a row's partial result.
  function h.partial_of(base, splits, split, row)
    local place = ("((item * %s + %s) * job.result.rows + %s)"):format(splits, split, row)
    return ("%s + %s * (job.result.columns + 2)"):format(base, place)
  end
end

return function(h, program)
  add_shared(h, program)
  local family = program.family
  local mask_number = family.op == "masked_attention" and 4 or family.mask
  h.has_cache = family.op == "cached_attention"
  h.mask, h.window = mask_number ~= nil and program.operands[mask_number + 1], family.window or false
  h.has_plain_scores = not (h.mask or family.soft_cap or family.window)
  h.guard = family.guard or "empty"
  if h.has_cache then
    add_cache(h, program)
  end
  add_scores(h, program)
  add_results(h, program)

  -- The kernel's function, which starts with open.cl. `how` is as for `tile_kernel`. With `all_queries`, its tile
  -- may hold any of them.
  function h.attention_kernel(how, body)
    h.tile_kernel(how, function()
      h.include("attention/open.cl", { all_queries = how.all_queries or false })
      body()
    end)
  end

  -- One element of the queries, the keys or the values. `read` is `widened_at` by default.
  function h.element_of(operand, row, column, read)
    return (read or h.widened_at)(operand, ("%s * %s + %s * %s"):format(row, h.stride(operand, "x"), column,
      h.stride(operand, "column")), 1)
  end
end
