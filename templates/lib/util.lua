-- Small list and table helpers. Sorted keys keep the generator's output reproducible.

local util = {}

function util.sorted_keys(map)
  local keys = {}
  for key in pairs(map) do
    keys[#keys + 1] = key
  end
  table.sort(keys, function(a, b)
    return tostring(a) < tostring(b)
  end)
  return keys
end

function util.set(list)
  local set = {}
  for _, item in ipairs(list) do
    set[item] = true
  end
  return set
end

function util.map(list, f)
  local result = {}
  for index, item in ipairs(list) do
    result[#result + 1] = f(item, index)
  end
  return result
end

function util.find(list, wanted)
  for index, item in ipairs(list) do
    if item == wanted then
      return index
    end
  end
end

function util.joined(first, second)
  return table.move(second, 1, #second, #first + 1, { table.unpack(first) })
end

function util.types_of(operands)
  return util.map(operands, function(operand)
    return operand.type
  end)
end

function util.names(list, separator)
  return table.concat(util.map(list, function(item)
    return item.name
  end), separator or ", ")
end

-- A new table with the fields of each argument, later ones winning.
function util.merged(...)
  local result = {}
  for _, source in ipairs({ ... }) do
    for key, value in pairs(source) do
      result[key] = value
    end
  end
  return result
end

return util
