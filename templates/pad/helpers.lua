-- What both of pad.rows' kernels share. No function takes the whole job, which Mesa would copy to scratch memory.

return function(h, program)
  function h.find_row(target, number)
    h.include("pad/find_row.cl", { target = target, number = number })
  end

  function h.find_element(row, position)
    local name = h.use("find_element", "pad/find_element.cl", { storage = program.family.output.storage })
    return ("%s(in1, %s, %s, job.extent[0], job.mode, job.value, job.channels, %s)"):format(name, row, position,
      "job.by_channels.multiplier, job.by_channels.shift")
  end
end
