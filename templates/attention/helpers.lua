-- What the attention engine's templates add to the layers' helpers.

local add_shared = require("layer.helpers")
local steps = require("lib.steps")
local types = require("types")

return function(h, program)
  add_shared(h, program)
  local family = program.family
  h.has_mask = family.own_count == 4
  h.has_bool_mask = h.has_mask and family.inputs[4].type == types.bool
  h.guard = family.guard or "empty"
  h.fill = steps.literal(types.f32, family.fill_bits or steps.default_bits(types.f32, -math.huge))

  -- The kernel's function. It declares `scale`, and `end_key` for the tile's queries.
  function h.attention_kernel(body)
    h.tile_kernel({}, function()
      h.include("attention/open.cl", {})
      body()
    end)
  end

  local function offset_of(operand, row, column)
    return ("%s * %s + %s * %s"):format(row, h.stride(operand, "x"), column, h.stride(operand, "column"))
  end

  -- One element of the queries, the keys or the values.
  function h.element_of(operand, row, column)
    return h.widened_at(operand, offset_of(operand, row, column), 1)
  end

  -- One element of the mask. The query and the key must exist.
  function h.mask_at(query, key)
    local mask = program.operands[5]
    return h.decode(h.vector_at(mask, offset_of(mask, query, key), 1), mask.type, 1)
  end

  -- The score for a product. The query must exist.
  function h.score(product, query, key)
    local score = product .. " * scale"
    if h.has_bool_mask then
      score = ("(%s ? %s : %s)"):format(h.mask_at(query, key), score, h.fill)
    elseif h.has_mask then
      score = h.multiply_add(product, "scale", h.mask_at(query, key), 1)
    end
    return ("%s < (job.is_causal ? min(%s + 1, job.keys) : job.keys) ? %s : -INFINITY"):format(key, query, score)
  end

  -- e to a power that is not above 0.
  function h.exponential(power, lanes)
    return ("%s(%s)"):format(h.use("exponential_x" .. lanes, "softmax/exponential.cl",
      { type = types.f32, lanes = lanes, up_to_a_factor = false }), power)
  end

  -- What scores are taken from: their maximum, unless all so far are masked.
  function h.base_of(running_max, lanes)
    return ("%s == -INFINITY ? (%s)0 : %s"):format(running_max, h.vector(types.f32, lanes), running_max)
  end

  -- Divides by the sum of the weights, which is 0 if the query sees no key. With no keys at all, any guard gives 0.
  function h.weighted(sum, running_sum, lanes)
    local zero = ("(%s)0"):format(h.vector(types.f32, lanes))
    return ("(%s == 0 ? %s : %s / %s)"):format(h.guard == "empty" and running_sum or "job.keys", zero, sum, running_sum)
  end

  -- Whether a softmax's weights are NaN: a score is NaN or infinity, or every score is minus infinity.
  function h.has_nan_weights(running_sum)
    return ("!(%s > 0)"):format(running_sum)
  end

  -- What the guard "nan" gives at a column for such a query.
  function h.weighed_by_zero(column)
    local values = program.operands[4]
    local name = h.use("weigh_by_zero", "attention/weigh_by_zero.cl", { type = values.type })
    return ("%s(%s + %s * %s, %s, job.keys)"):format(name, values, column, h.stride(values, "column"),
      h.stride(values, "x"))
  end

  -- Declares the rows of a query, for `put`.
  function h.find_query(query)
    h.locate_row(query)
    h.find_rows()
  end
end
