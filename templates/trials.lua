-- What the tuner times for each strategy. `n` is the elements that a tensor should have. A shape
-- serves every input, unless `second` gives the shape of those after the first. `op` is the op to
-- use where several share the kernel, and `variant` the kernel where a strategy has several.

return function(n)
  return {
    ["map.flat"] = { { shape = { n } } },
    ["map.rows"] = {
      { shape = { n // 1000, 1000 }, second = { 1000 } },
      { shape = { n // 333, 333 }, second = { n // 333, 1 } },
      { shape = { n // 3000, 1 }, second = { 3000 } },
    },
    ["map.pixels"] = { { shape = { n // 3, 3 }, second = { n // 3, 1 }, variant = 3 } },
    ["move.rows"] = {
      { op = "reverse", shape = { n // 2000, 2000 }, axes = { 1 }, variant = 1 },
      { op = "reverse", shape = { n // 333, 333 }, axes = { 0 }, variant = 1 },
    },
    ["move.pixels"] = { { op = "reverse", shape = { n // 3840, 1280, 3 }, axes = { 1 }, variant = 3 } },
    ["move.planar"] = { { op = "permute", shape = { n // 48 * 16, 3 }, axes = { 1, 0 }, variant = 3 } },
    ["move.transpose"] = { { op = "permute", shape = { n // 4000 // 64 * 64, 4000 }, axes = { 1, 0 } } },
    ["pad.rows"] = { { op = "pad", shape = { n // 500, 500 }, pad = 2 } },
    ["reduce.rows"] = { { shape = { n // 6000, 6000 }, axes = { 1 } }, { shape = { n }, axes = { 0 } } },
    ["reduce.columns"] = {
      { shape = { n // 6000, 6000 }, axes = { 0 } },
      { shape = { n // 30 // 4000, 30, 4000 }, axes = { 1 } },
      { shape = { n // 5, 5 }, axes = { 0 } },
    },
    ["reduce.short"] = { { shape = { n // 5, 5 }, axes = { 1 } }, { shape = { n // 61, 61 }, axes = { 1 } } },
    ["softmax.rows"] = {
      { shape = { n // 1000, 1000 }, axes = { 1 } },
      { shape = { n // 6000, 6000 }, axes = { 1 } },
    },
    ["softmax.columns"] = { { shape = { n // 10 // 4000, 10, 4000 }, axes = { 1 } } },
  }
end
