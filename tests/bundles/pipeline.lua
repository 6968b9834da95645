-- For the tests of the API. The op tests cannot draw calls of a pipeline, so their bundle has none.

include "own.lua"

pipeline "checked_pick" {
  inputs = { "i32 table[n]", "i32 indices[count]" },
  strategies = { "general" },
  body = function(op, table, indices)
    return op.gather(table, indices, { checked = true, label = "pick" })
  end,
}

pipeline "extremes" {
  inputs = { "f32 x[n, 3]" },
  outputs = { "largest", "least_at" },
  params = { "f32 gain = 1" },
  strategies = { "general" },
  body = function(op, x, named)
    local shifted = x + { 10, 20, 30 }
    return op.max(shifted * named.gain, { 1 }), op.argmin(shifted, { 1 })
  end,
}

pipeline "biased" {
  inputs = { "f32 x[rows, 3]", "f32 shift[3]" },
  outputs = { "sum", "first_rows" },
  sizes = { "kept = 1" },
  params = { "f32 gain = 1" },
  input_aliases = { x = "/in/x.0" },
  output_aliases = { first_rows = "first rows" },
  metadata = { labels = "cat\ndog", author = "" },
  strategies = { "general" },
  body = function(op, x, shift, n)
    local sum = (x + shift) * n.gain
    return sum, op.slice(sum, { axis = 0, start = 0, count = n.kept })
  end,
}

pipeline "as_it_is" {
  inputs = { "f32 x" },
  strategies = { "general" },
  body = function(_, x) return x end,
}

pipeline "cached_picks" {
  inputs = { "i32 index[1]", "i32 table[n]", "i32 past[p]" },
  state = { table = true, past = "output" },
  strategies = { "general" },
  body = function(op, index, table, past)
    return op.concat({ past, op.checked_pick(table, index) })
  end,
}

pipeline "delayed_picks" {
  inputs = { "i32 index[1]", "i32 table[n]", "i32 past[p]", "i32 last[1]" },
  outputs = { "present", "picked" },
  state = { table = true, past = "present", last = "picked" },
  strategies = { "general" },
  body = function(op, index, table, past, last)
    return op.concat({ past, last }), op.checked_pick(table, index)
  end,
}

pipeline "doubled_prefix" {
  inputs = { "i32 x[n]", "i32 counts[2]" },
  outputs = { "last", "all" },
  strategies = { "general" },
  body = function(op, x, counts)
    local prefix = op.slice(x, { axis = 0, start = 0, count = op.read_size(counts + counts, { label = "width" }) })
    return op.loop({ prefix }, { trips = op.read_size(counts, { index = 1 }), body = function(_, old)
      return { old + old }, { old }
    end })
  end,
}
