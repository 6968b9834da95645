-- A reduction has two kernels and scratch memory, so one call reaches most of the runtime.
reduce { ops = { "sum" }, types = { "u8" }, strategies = { "general" } }

-- It adds a constant, a view, sizes and a second output, but no kernel.
pipeline "sums" {
  inputs = { "u8 x[n]" },
  strategies = { "general" },
  body = function(op, x, named)
    return op.sum(op.slice(x, { axis = 0, count = named.n // 2 })), op.sum(op.constant("u8", { 1, 2, 4 }))
  end,
}
