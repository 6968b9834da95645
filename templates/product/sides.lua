-- How a GPU's work-items share the fetching of a tile's two sides, the input's and the weights'. A side is cut into
-- lines, and each line into chunks of one vector. A `deep` side's lines run along the sum. Each work-item takes the
-- same chunk of `count` lines, which lie `step` apart.

-- `how` has the tile's `rows`, `columns` and `depth`, the `lanes` of a chunk, the `items` that share it, and whether
-- the weights are deep.
return function(inputs, how)
  local function side(name, operand, is_deep, extent)
    local lines, per_line = is_deep and extent or how.depth, (is_deep and how.depth or extent) // how.lanes
    local step = how.items // per_line
    return { name = name, operand = operand, is_deep = is_deep, lanes = how.lanes, lines = lines, per_line = per_line,
      step = step, count = lines // step, member = how.items > 1 and "self" or "0" }
  end
  return side("input", inputs[1], true, how.rows), side("weights", inputs[2], how.is_deep, how.columns)
end
