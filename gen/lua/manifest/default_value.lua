-- Reads the DEFAULT of a parameter, "TYPE name = DEFAULT".

local named = { inf = math.huge, infinity = math.huge, nan = string.unpack("<d", string.pack("<i8", 0x7ff8 << 48)) }
local truths = { ["true"] = "1", ["false"] = "0" }
local F32_OVERFLOW = 2 ^ 128 - 2 ^ 103 -- The least number that rounds to infinity.

-- Lua's own reading wraps or rounds past 63 bits. Gives false past 64.
local function unsigned(text)
  local digits, base = text:match("^0x(%x+)$"), 16
  if not digits then
    digits, base = text:match("^%d+$"), 10
  end
  local value = digits and 0
  for digit in (digits or ""):gmatch(".") do
    local next = value * base + tonumber(digit, base)
    if math.ult((-1 >> 1) // (base // 2), value) or math.ult(next, value * base) then
      return false
    end
    value = next
  end
  return value
end

local function real(text)
  local numerator, denominator = text:match("^([^/]+)/([^/]+)$")
  if numerator then
    numerator, denominator = real(numerator), real(denominator)
    return numerator and denominator and denominator ~= 0 and numerator / denominator or nil
  end
  local decimal = text:gsub("^([%d.e+-]+)f$", "%1")
  return named[text] or decimal:find("^[%d.]") and tonumber(decimal:find("^0x%x+$") and decimal .. "p0" or decimal)
end

local function fitted_integer(type, negative, magnitude)
  local signed = type.class ~= "bool" and type.signed
  local highest = -1 >> 64 - (type.class == "bool" and 1 or type.size * 8) + (signed and 1 or 0)
  local limit = not negative and highest or signed and highest + 1 or 0
  return magnitude and not math.ult(limit, magnitude) and (negative and -magnitude or magnitude)
end

-- Returns the value, or nil and the reason.
return function(type, written)
  local sign, text = written:lower():gsub("%s*/%s*", "/"):match("^([+-]?)%s*(.*)$")
  text = truths[text] or text
  local value = real(text)
  if not value then
    return nil, ("the default %q is not a number, such as 3, -0.5, 1/255, 0xff, inf or true"):format(written)
  elseif type.class ~= "float" then
    local magnitude = unsigned(text)
    if magnitude == nil then
      if value >= 2 ^ 53 and not named[text] then
        return nil, ("the default %q would be rounded; write all its digits"):format(written)
      end
      magnitude = math.tointeger(value)
    end
    value = fitted_integer(type, sign == "-", magnitude)
  elseif value >= (type.size == 4 and F32_OVERFLOW or math.huge) and not named[text] then
    value = nil
  elseif sign == "-" then
    value = -(value + 0.0)
  end
  return value or nil, ("%s cannot hold the default %q"):format(type.name, written)
end
