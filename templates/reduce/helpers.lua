-- What the reduce engine's templates share.

return function(h, program)
  local reduction = program.family.reduction

  -- The two walks of a job. `rank` is the most axes that each may have.
  function h.walks(rank)
    return { rank = rank, period = "job.period", levels = "job.kept_levels", wide = true },
      { rank = rank, period = "job.period", levels = "job.reduced_levels", wide = true, from_back = true }
  end

  -- The prefix of the types and functions of reduce/accumulator.cl, for one type and width.
  function h.accumulator(type, lanes)
    return h.use("acc_" .. h.vector(type, lanes), "reduce/accumulator.cl",
      { reduction = reduction, type = type, lanes = lanes })
  end

  -- Adds x0, x1 and so on to `sum`. `index(u)` gives the index of each, if the reduction wants it.
  function h.add_several(accumulator, sum, count, index)
    h.include("reduce/add_several.cl", { accumulator = accumulator, sum = sum, count = count,
      index = reduction.rule == "index" and index })
  end

  -- A statement that adds one value.
  function h.add_one(accumulator, sum, value, index)
    return ("%s_add(%s)"):format(accumulator, h.commas(sum, value, reduction.rule == "index" and index))
  end

  -- An empty sum, in which `index` wins if every element is the identity.
  function h.empty_sum(accumulator, index)
    return ("%s_start(%s)"):format(accumulator, reduction.rule == "index" and index or "")
  end

  -- A vector of neighbouring outputs' elements. An input may repeat along the row, but the first only in
  -- reduce.broadcast, which has a variant.
  function h.load_columns(input, pointer)
    if input.name == "in1" and not program.variant then
      return input:load(pointer)
    end
    return ("%s_info.delta[0] == 0 ? %s : %s"):format(input, input:repeated("*(" .. pointer .. ")"),
      input:load(pointer))
  end

  -- A statement that writes a result, partial or final, at an offset in `out`.
  function h.write_result(type, lanes, offset, result)
    local quants = { out = false, in1 = reduction.is_exact_quantised and reduction.rule ~= "index" or false }
    for _, output in ipairs(reduction.outputs) do
      quants.out = quants.out or output.quantised_as ~= nil
    end
    -- The job's fields go one by one, since Mesa would copy the whole struct to scratch memory.
    local facts = { "const uint output_type", "const bool stream" }
    local fields = { "job.output_type", "job.stream" }
    if reduction.rule == "index" then
      facts[3], fields[3] = "const long first_index, const long index_offset",
        "job.results.first_index, job.results.index_offset"
    elseif reduction.average then
      facts[3], fields[3] = "const long count", "job.results.total"
    end
    local name = h.use("write_" .. h.vector(type, lanes), "reduce/write.cl", { reduction = reduction, type = type,
      lanes = lanes, facts = table.concat(facts, ", "), finishes = program.family.finishes or false, quants = quants,
      epilogue = program.family.epilogue or false })
    return ("%s(%s)"):format(name, h.commas("out", "out_info.base + " .. offset, result, table.concat(fields, ", "),
      quants.out and "out_info.quant", quants.in1 and "in1_info.quant", program.family.epilogue and h.param_list()))
  end

  -- Runs `body` for the work-item's tasks. It adds up elements `begin` to `end` of an output, whose offsets are
  -- NAME_kept, and declares their `result`. On a GPU it is one `member` of the `threads` that share them.
  function h.each_task(rank, body)
    h.include(program.on_cpu and "reduce/task_cpu.cl" or "reduce/task_gpu.cl",
      { total = reduction.total, operands = program.operands, kept = h.walks(rank), body = body })
  end
end
