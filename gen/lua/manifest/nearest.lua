-- Finds the names that a misspelt one may have meant.

local MOST_NAMES, LONGEST = 3, 64

-- The fewest letters to add, drop, change or swap with a neighbour.
local function distance(a, b)
  local cost = {}
  for i = 0, #a do
    cost[i] = { [0] = i }
    for j = 1, #b do
      local best = i == 0 and j or math.min(cost[i - 1][j] + 1, cost[i][j - 1] + 1,
        cost[i - 1][j - 1] + (a:byte(i) == b:byte(j) and 0 or 1))
      local is_swap = i > 1 and j > 1 and a:sub(i - 1, i) == b:sub(j - 1, j):reverse()
      cost[i][j] = is_swap and math.min(best, cost[i - 2][j - 2] + 1) or best
    end
  end
  return cost[#a][#b]
end

return function(name, known)
  local least, found = math.max(1, #name // 3), {}
  for _, candidate in ipairs(#name <= LONGEST and known or {}) do
    -- "multiply" means mul.
    local is_short_form = #candidate >= 3 and name:sub(1, #candidate) == candidate
    local away = math.min(distance(name, candidate), is_short_form and math.max(1, #name // 3) or math.huge)
    if away < least then
      least, found = away, {}
    end
    if away == least and #found < MOST_NAMES then
      table.insert(found, candidate)
    end
  end
  return found
end
