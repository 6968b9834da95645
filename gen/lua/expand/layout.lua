-- Indents a program by its braces and breaks long lines, so that a template may indent for its own reader.

local expression = require("lib.expression")

local WIDTH, INDENT = 120, "    "
local DEEPENS = { ["("] = 1, [")"] = -1, [" "] = 0 }

-- The last space that fits, at the shallowest depth of parentheses that still fills a third of the line.
local function break_point(text, room)
  local best, best_depth, depth = nil, math.huge, 0
  for position, mark in text:sub(1, room + 1):gmatch("()([() ])") do
    depth = depth + DEEPENS[mark]
    local rank = depth + (text:find("^[,;&|?:=]", position - 1) and 0 or 1.5)
    if mark == " " and (rank <= best_depth or best < room // 3) then
      best, best_depth = position, rank
    end
  end
  return best
end

local function add_wrapped(lines, indent, text, is_continued)
  local is_comment, is_directive = text:find("^//"), text:find("^#")
  local prefix = is_continued and indent .. INDENT or indent
  while #prefix + #text > WIDTH do
    local room = WIDTH - #prefix - 2
    local at = break_point(text, room)
    if at then
      lines[#lines + 1] = prefix .. text:sub(1, at - 1) .. (is_directive and " \\" or "")
      text, prefix = text:sub(at + 1), is_comment and indent .. "// " or indent .. INDENT
    else
      -- A backslash joins lines even inside a word, so nothing may be put in front of the rest.
      lines[#lines + 1] = prefix .. text:sub(1, room) .. "\\"
      text, prefix = text:sub(room + 1), ""
    end
  end
  lines[#lines + 1] = prefix .. text
end

return function(source)
  local lines, depth, is_continued = {}, 0, false
  for _, line in ipairs(source) do
    local text = line:match("^%s*(.*)")
    if text == "" or text:find("^#") then
      add_wrapped(lines, "", text, false)
    elseif text:find("^//") then
      add_wrapped(lines, INDENT:rep(depth), text, false)
    else
      local code = text:find("//", 1, true) and text:gsub(" *//.*", "") or text
      add_wrapped(lines, INDENT:rep(code:find("^}") and depth - 1 or depth), text, is_continued and code ~= "{")
      depth = depth + expression.open_braces(code)
      is_continued = not code:find("[;{}]$")
    end
  end
  return lines
end
