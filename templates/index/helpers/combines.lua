-- Formats how an indexed reduction combines its terms.

local types = require("types")

local BOUNDS = {}
for _, type in ipairs(types.of("integer float")) do
  if type.min then
    BOUNDS[type.storage] = { lowest = type.min, highest = type.max }
  end
end

return function(h)
  -- A user's expression of `a` and `b`.
  function h.format_join(text, formatter, a, b)
    local values = { a = a, b = b }
    return h.format_expression(text, formatter.real, function(word) return values[word] end)
  end

  -- What a term's total starts from.
  function h.identity_of(combine, term, formatter)
    return BOUNDS[term.storage][combine.identity] or "(" .. h.format_join(combine.identity, formatter) .. ")"
  end
end
