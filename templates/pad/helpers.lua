-- What the pad engine's templates share. No function takes the whole job, which Mesa would copy to scratch memory.

return function(h, program)
  function h.find_row(target, number, rank)
    h.include("pad/find_row.cl", { target = target, number = number, rank = rank or program.limits.KILN_PAD_ROWS_RANK })
  end

  -- The value of a constant border. `cast` makes the job's bits one of an unsigned type.
  function h.border(cast)
    local family = program.family
    if family.border then
      return h.apply(family.epilogue, 1, family.border)
    end
    local bits = ("(%s)job.value"):format(h.types.integer(family.output.size, false).storage)
    if family.is_fused then
      return ("as_%s(%s)"):format(family.output.storage, bits)
    end
    return cast and bits or "job.value"
  end

  -- The offset that one element of a row copies, or -1 for the constant.
  function h.find_source(row, position, stride)
    return ("%s(%s, %s, %s, job.extent[0], job.mode, job.channels, %s)"):format(
      h.use("find_source", "pad/find_source.cl", {}), row, position, stride or 1,
      "job.by_channels.multiplier, job.by_channels.shift")
  end

  -- The value for such an offset.
  function h.element_at(offset)
    local name = h.use("element_at", "pad/element_at.cl", { step = program.family.step })
    return ("%s(%s)"):format(name, h.commas("in1", offset, h.border(), h.param_list()))
  end
end
