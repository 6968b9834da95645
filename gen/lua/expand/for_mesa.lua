-- Rewrites a program for Mesa's compiler, which ignores the pragmas on loops. It keeps an array in scratch memory if a
-- loop that it left rolled indexes it, or if it has an initialiser. A loop that it unrolls unasked may spill.

local expression = require("lib.expression")
local util = require("lib.util")

local MOST_REPEATS = 64

-- The loop after a pragma at that line, if it counts from one number to another.
local function counted_loop(lines, at)
  local opening = lines[at]:find("^#pragma n?o?unroll") and lines[at + 1] or ""
  local type, name, first, limit = opening:match("^%s*for %((u?int) (%S+) = (%d+); %2 < (%d+)[;,]")
  if not type then
    return nil
  end
  local last, depth = at + 1, 1
  while depth > 0 do
    last = last + 1
    depth = depth + expression.open_braces(lines[last]:gsub("//.*", ""))
  end
  return { counter = type .. " " .. name, first = tonumber(first), limit = tonumber(limit), opening = opening,
    steps_by_one = opening:find(("; %s++) {"):format(name), 1, true), body = table.move(lines, at + 2, last - 1, 1, {}),
    last = last }
end

local function can_be_written_out(loop)
  local breaks = util.any(loop.body, function(line) return line:find("%f[%w_]break;") end)
  return loop.steps_by_one and not breaks and loop.limit - loop.first <= MOST_REPEATS
end

local function add_loops(lines, result)
  local at = 1
  while lines[at] do
    local loop, is_whole = counted_loop(lines, at), lines[at] == "#pragma unroll"
    if loop and is_whole and can_be_written_out(loop) then
      for number = loop.first, loop.limit - 1 do
        table.insert(result, "do {") -- A `continue` goes on to the next copy.
        table.insert(result, ("const %s = %d;"):format(loop.counter, number))
        table.insert(add_loops(loop.body, result), "} while (0);")
      end
      at = loop.last
    elseif loop and not is_whole then
      -- The offset is 0, which Mesa cannot know.
      table.insert(result, (loop.opening:gsub(" < %d+", "%0 + (int)get_global_offset(0)", 1)))
      at = at + 1
    else
      table.insert(result, lines[at])
    end
    at = at + 1
  end
  return result
end

-- `extents` are those that are left, such as "[4][2]". Each list in `value` stands in parentheses.
local function add_assignments(place, extents, value, result)
  local count, inner = extents:match("^%[(%d+)%](.*)")
  if not count then
    return table.insert(result, ("%s = %s;"):format(place, value))
  end
  local items = expression.split(value:match("^%((.*)%)$") or value, ",")
  for index = 1, tonumber(count) do
    add_assignments(("%s[%d]"):format(place, index - 1), inner, items[index] or "0", result)
  end
end

local function add_statement(line, result)
  local type, name, extents, value = line:gsub("^%s*const ", ""):match("^%s*([%w_]+) ([%w_]+)([%[%d%]]+) = (%b{});$")
  if not type or extents:find("[]", 1, true) then
    return table.insert(result, line)
  end
  table.insert(result, ("%s %s%s;"):format(type, name, extents))
  add_assignments(name, extents, value:gsub("[{}]", { ["{"] = "(", ["}"] = ")" }), result)
end

return function(lines)
  local result = {}
  for _, line in ipairs(add_loops(lines, {})) do
    add_statement(line, result)
  end
  return result
end
