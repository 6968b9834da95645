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

function util.count(map)
  local count = 0
  for _ in pairs(map) do
    count = count + 1
  end
  return count
end

-- Whether it is a list or a table of fields, and not a size or a tensor.
function util.is_plain_table(value)
  return type(value) == "table" and not getmetatable(value)
end

-- 1 or 0.
function util.bit(condition)
  if condition then
    return 1
  end
  return 0
end

-- Such as "2 inputs".
function util.counted(count, noun)
  if count == 1 then
    return "1 " .. noun
  end
  return ("%d %ss"):format(count, noun)
end

-- The numbers from 1.
function util.range(count)
  local list = {}
  for number = 1, count do
    list[number] = number
  end
  return list
end

-- The results of f(item, index). A nil is left out.
function util.map(list, f)
  local result = {}
  for index, item in ipairs(list) do
    result[#result + 1] = f(item, index)
  end
  return result
end

function util.filter(list, keeps)
  local result = {}
  for index, item in ipairs(list) do
    if keeps(item, index) then
      table.insert(result, item)
    end
  end
  return result
end

-- The first item that passes the test, or nil.
function util.first(list, test)
  for index, item in ipairs(list) do
    if test(item, index) then
      return item
    end
  end
  return nil
end

function util.any(list, test)
  return util.first(list, test) ~= nil
end

function util.all(list, test)
  return not util.any(list, function(item, index) return not test(item, index) end)
end

-- One field of each item.
function util.column(list, key)
  return util.map(list, function(item) return item[key] end)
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
  return util.column(operands, "type")
end

function util.names(list, separator)
  return table.concat(util.column(list, "name"), separator or ", ")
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

function util.signature_text(inputs, output)
  return util.names(inputs, ",") .. "->" .. output.name
end

-- Where each of 1, 2 and so on stands in an order.
function util.inverse(order)
  return util.map(order, function(_, place) return util.find(order, place) end)
end

return util
