-- What the softmax engine's templates share.

return function(h, program)
  local family = program.family
  local real = family.step.output

  h.row_walk = { rank = program.limits.KILN_SOFTMAX_RANK, period = "job.period", levels = "job.levels", wide = true }

  local function exponential(x, lanes, up_to_a_factor)
    local name = (up_to_a_factor and "scaled_exponential_" or "exponential_") .. h.vector(real, lanes)
    h.use(name, "softmax/exponential.cl", { type = real, lanes = lanes, up_to_a_factor = up_to_a_factor })
    return ("%s(%s)"):format(name, x)
  end

  -- What a softmax sums for `x`: a fixed multiple of e^x, or e^x itself for log_softmax.
  function h.exponential(x, lanes)
    return exponential(x, lanes, family.element.size < 4 and not family.logarithm)
  end

  -- What turns a sum against one maximum into one against a greater, from their difference.
  function h.rescaling(difference)
    return exponential(difference, 1, false)
  end

  -- What is left of `x`, an element less its row's maximum, to be normalised: itself, or its exponential.
  function h.unnormalised(x, lanes)
    return family.logarithm and x or h.exponential(x, lanes)
  end

  -- The `norm` of a row, from the sum of its exponentials.
  function h.norm_of(sum)
    return (family.logarithm and "log(%s)" or "1 / %s"):format(sum)
  end

  -- The stored result.
  function h.normalised(value, lanes)
    return h.apply(family.epilogue, lanes, value .. (family.logarithm and " - norm" or " * norm"))
  end

  -- Joins the lanes of NAME_lanes by halves, into NAME1.
  function h.across_lanes(name, join)
    h.include("softmax/across_lanes.cl", { name = name, join = join, type = real, lanes = program.traits.lanes })
  end

  -- `top`, raised by a vector of the input. Only an input that is not computed can be compared as it is stored.
  function h.raised(top, loaded)
    if family.is_fused then
      loaded = h.apply(family.step, program.traits.lanes, loaded)
    end
    return ("raise(%s, %s)"):format(top, loaded)
  end

  function h.added(a, b)
    return a .. " + " .. b
  end
end
