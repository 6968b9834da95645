-- The number of each cost that a profile may give, by its name.

local headers = require("lib.headers")

local costs = {}
for name, number in pairs(headers.read("bundle/costs.h").limits) do
  local cost = name:match("^KILN_COST_(.*)")
  if cost then
    costs[cost:lower()] = number
  end
end
return costs
