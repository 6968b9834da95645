-- Writes statements and blocks. A `body` is a function that writes what goes inside.

return function(h, program)
  -- The kernel's function. `operands` may replace the usual output and inputs.
  function h.kernel(body, operands)
    h.include("lib/kernel.cl", { name = program.name, job = program.job, operands = operands or program.operands,
      params = program.family.params, body = body })
  end

  -- An if-else chain with a branch for each case. The last is taken untested.
  function h.branches(cases, test, body)
    h.include("lib/branches.cl", { cases = cases, test = test, body = body })
  end

  -- A job's kiln_walk, of `rank` axes at most, whose offsets fit 32 bits.
  function h.job_walk(rank)
    return { rank = rank, period = "job.walk.period", levels = "job.walk.levels" }
  end

  -- Declares NAME<suffix> for each operand, as the offset of element `index` of a walk. A walk has a `rank`, its
  -- `period` array and its `levels` in use. It may be `wide`, with 64-bit offsets; stored `from_back`; or `exact`,
  -- which computes every level with no branch.
  function h.locate(walk, operands, index, suffix, is_declared)
    h.include("lib/locate.cl", { walk = walk, operands = operands, index = index, suffix = suffix,
      is_declared = is_declared or false, on_cpu = program.on_cpu })
  end

  -- The same, into variables that exist.
  function h.relocate(walk, operands, index, suffix)
    h.locate(walk, operands, index, suffix, true)
  end

  -- Declares the work-item's range of whole vectors, `first` to `end`, among `count` elements. They are aligned in
  -- the output, unless `is_dense` is given and does not hold.
  function h.split_into_vectors(count, is_dense)
    h.include("lib/split.cl", { out = program.operands[1], count = count, is_dense = is_dense or false,
      run = program.traits.run })
  end

  -- A loop over each element `i` that split_into_vectors left out.
  function h.each_edge(count, body)
    h.include("lib/edges.cl", { count = count, body = body })
  end

  -- A loop that splits `rest` into a `coordinate` on each `axis` of a job's box, from axis `from` on.
  function h.each_axis(from, rank, body)
    h.include("lib/each_axis.cl", { from = from, rank = rank, body = body, on_cpu = program.on_cpu })
  end
end
