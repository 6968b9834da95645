-- `next` and `pairs` for users' Lua. Lua's own order changes from run to run, and a manifest's meaning follows the
-- order of its entries.

local KINDS = { number = 1, string = 2, boolean = 3 }

-- `names` gives the name of each op's function, so that those can be keys too.
return function(names)
  local function before(a, b)
    local kind_a, kind_b = KINDS[type(a)] or 4, KINDS[type(b)] or 4
    if kind_a ~= kind_b then
      return kind_a < kind_b
    elseif kind_a <= KINDS.string then
      return a < b
    end
    return (names[a] or tostring(a)) < (names[b] or tostring(b))
  end

  -- Each key's successor, for the tables that are being traversed.
  local successors = setmetatable({}, { __mode = "k" })
  local END = {}

  local function link(map)
    local keys, links = {}, {}
    for key in next, map do
      keys[#keys + 1] = key
    end
    table.sort(keys, before)
    for index, key in ipairs(keys) do
      links[key] = keys[index + 1] == nil and END or keys[index + 1]
    end
    successors[map] = links
    return links
  end

  local function first_key(map)
    local first = next(map)
    for key in next, map do
      if before(key, first) then
        first = key
      end
    end
    return first
  end

  local function ordered_next(map, key)
    if key == nil then
      key = first_key(map)
      successors[map] = nil
      return key, map[key]
    end
    local links = successors[map] or link(map)
    -- The body of the loop may have cleared the first key before the others were linked.
    if links[key] == nil then
      links = link(map)
      if links[key] == nil then
        map[key] = true
        links = link(map)
        map[key] = nil
      end
    end
    repeat
      key = links[key]
    until key == END or map[key] ~= nil
    if key ~= END then
      return key, map[key]
    end
    return nil
  end

  return ordered_next, function(map)
    if type(map) ~= "table" then
      error("pairs needs a table, not " .. type(map), 2)
    end
    return ordered_next, map, nil
  end
end
