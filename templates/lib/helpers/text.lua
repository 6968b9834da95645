-- Formats vectors, lists and sums in OpenCL C.

return function(h)
  function h.suffix(lanes)
    return lanes > 1 and lanes or ""
  end

  function h.vector(type, lanes)
    return type.storage .. h.suffix(lanes)
  end

  function h.lane(value, index, lanes)
    return lanes > 1 and ("%s.s%x"):format(value, index) or value
  end

  -- A lane of the vectors NAME0, NAME1 and so on, counting through all of them.
  function h.lane_of(name, position, lanes)
    return h.lane(name .. position // lanes, position % lanes, lanes)
  end

  -- "f(0), f(1), ...", for `count` values. `f` may be a string, in which each # stands for the number.
  function h.each(count, f, separator)
    local items = {}
    for index = 0, count - 1 do
      items[#items + 1] = type(f) == "string" and f:gsub("#", index) or f(index)
    end
    return table.concat(items, separator or ", ")
  end

  -- The pattern for each operand in turn, where each @ stands for the operand's name.
  function h.listed(operands, pattern, separator)
    return h.each(#operands, function(index)
      return operands[index + 1]:with(pattern)
    end, separator)
  end

  -- The arguments that are not false or empty, with commas between.
  function h.commas(...)
    local parts = {}
    for _, part in ipairs({ ... }) do
      if part and part ~= "" then
        table.insert(parts, part)
      end
    end
    return table.concat(parts, ", ")
  end

  -- A vector whose lane l is f(l).
  function h.build(type, lanes, f)
    return lanes > 1 and ("(%s)(%s)"):format(h.vector(type, lanes), h.each(lanes, f)) or h.each(1, f)
  end

  function h.lane_numbers(type, lanes)
    return h.build(type, lanes, "#")
  end

  function h.reversed(value, lanes)
    return value .. ".s" .. h.each(lanes, function(index)
      return ("%x"):format(lanes - 1 - index)
    end, "")
  end

  -- "base + unit * count", less whatever a count of 0 or 1 makes needless. `unit` may be left out.
  function h.plus(base, count, unit)
    local sign, size = count < 0 and "-" or "+", math.abs(count)
    if count == 0 then
      return base
    elseif not unit then
      return ("%s %s %s"):format(base, sign, size)
    elseif size == 1 then
      return ("%s %s %s"):format(base, sign, unit)
    end
    return ("%s %s %s * %d"):format(base, sign, unit, size)
  end

  -- `b` if it is the larger. A NaN in `b` is passed over.
  function h.larger(a, b)
    return ("%s > %s ? %s : %s"):format(b, a, b, a)
  end
end
