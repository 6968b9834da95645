-- What the attention engine's templates add to the product engine's helpers.

local add_shared = require("product.helpers")
local types = require("types")

return function(h, program)
  add_shared(h, program)
  h.has_mask = program.family.own_count == 4

  -- The kernel's function. It declares `scale`, and `end_key` for the tile's queries.
  function h.attention_kernel(body)
    h.tile_kernel({}, function()
      h.include("attention/open.cl", {})
      body()
    end)
  end

  -- One element of the queries, the keys or the values.
  function h.element_of(operand, row, column)
    return h.floats_at(operand, ("%s * %s + %s * %s"):format(row, h.stride(operand, "x"), column,
      h.stride(operand, "column")), 1)
  end

  -- What the mask adds to a score. The query and the key must exist.
  function h.mask_at(query, key)
    local mask = program.operands[5]
    local value = h.element_of(mask, query, key)
    return mask.type == types.bool and ("(%s ? 0.0f : -INFINITY)"):format(value) or value
  end

  -- The score for a product. The query must exist.
  function h.score(product, query, key)
    local scaled = h.has_mask and h.multiply_add(product, "scale", h.mask_at(query, key), 1) or product .. " * scale"
    return ("%s < (job.is_causal ? min(%s + 1, job.keys) : job.keys) ? %s : -INFINITY"):format(key, query, scaled)
  end

  -- e to a power that is not above 0.
  function h.exponential(power, lanes)
    return ("%s(%s)"):format(h.use("exponential_x" .. lanes, "softmax/exponential.cl",
      { type = types.f32, lanes = lanes, scaled = false }), power)
  end

  -- What scores are taken from: their peak, unless all so far are masked.
  function h.base_of(peak, lanes)
    return ("%s == -INFINITY ? (%s)0 : %s"):format(peak, h.vector(types.f32, lanes), peak)
  end

  function h.weighted(sum, mass)
    return ("(%s == 0 ? 0 : %s / %s)"):format(mass, sum, mass)
  end

  -- Declares the rows of a query, for `put`.
  function h.find_query(query)
    h.split_row(query)
    h.find_rows()
  end
end
