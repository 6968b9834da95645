-- The weights of an interpolation's taps.

local util = require("lib.util")

-- @ is the position's fraction, and $ the cubic's coefficient.
local WEIGHTS = {
  linear = { "1 - @", "@" },
  cubic = { "$ * @ * (1 - @) * (1 - @)", "(($ + 2) * @ - ($ + 3)) * @ * @ + 1",
    "(($ + 2) * (1 - @) - ($ + 3)) * (1 - @) * (1 - @) + 1", "$ * (1 - @) * @ * @" },
}

-- Each tap has a `weight`, and an `offset` from the position's whole part. "nearest" has none.
return function(filter, fraction, cubic_a)
  return util.map(WEIGHTS[filter] or {}, function(weight, tap)
    return { offset = tap - #WEIGHTS[filter] // 2, weight = weight:gsub("[@$]", { ["@"] = fraction, ["$"] = cubic_a }) }
  end)
end
