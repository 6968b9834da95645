-- A pipeline with every kind of row, to mutate.
pipeline "inner" { inputs = { "f32 x[..., 4]" }, strategies = {}, body = function(op, x) return op.flip(x) end }

pipeline "job" {
  inputs = { "f32 x[n, c]", "f32 y[..., c]" },
  params = { "f32 gain = 1" },
  sizes = { "k = 2" },
  strategies = {},
  body = function(op, x, y, named)
    local joined = op.concat({ x * named.gain + { 1, 2, 3, 4 }, op.inner(x) })
    local head = op.slice(op.reshape(op.transpose(joined), { -1 }), { axis = 0, count = op.min_size(named.k, named.n) })
    local padded = op.pad(op.clamp(y, { max = 6 }), { mode = "reflect" })
    local places = op.argmax(op.windows(joined, { axis = 1, size = named.c // 2 }), { -1 })
    local root = op.f32_size("sqrt", op.f64_size("div", op.broadcast_size(named.n, named.k), 3))
    op.require(op.whole_size(op.f32_size("round", root)), "it needs a root")
    return head, places, padded, op.gather(x * root, places, { checked = true }),
      op.mul(x, x, { scale = { 0.5, 3 } }), op.broadcast(head, { 3, head.shape[1] })
  end,
}
