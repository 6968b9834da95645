-- What both of pad.rows' kernels share. No function takes the whole job, which Mesa would copy to scratch memory.

return function(h, program)
  function h.find_row(target, number)
    h.include("pad/find_row.cl", { target = target, number = number })
  end

  -- The value of a constant border. `cast` makes the job's bits one of an unsigned type.
  function h.border(cast)
    local family = program.family
    if family.border then
      return h.apply(family.epilogue, 1, family.border)
    end
    local bits = ("(%s)job.value"):format(h.types.integer(family.output.size, false).storage)
    return family.is_fused and ("as_%s(%s)"):format(family.output.storage, bits) or cast and bits or "job.value"
  end

  function h.find_element(row, position)
    local name = h.use("find_element", "pad/find_element.cl", { step = program.family.step })
    return ("%s(in1, %s, %s, job.extent[0], job.mode, %s, job.channels, %s)"):format(name, row, position, h.border(),
      h.commas("job.by_channels.multiplier, job.by_channels.shift", h.param_list()))
  end
end
