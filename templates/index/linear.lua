-- Finds the indices that are linear in the coordinates. If one is in range at the corners of a box of coordinates, it
-- is in range throughout.

local expression = require("lib.expression")
local util = require("lib.util")

-- With more, a sum of products of two ints could overflow a long.
local MOST_TERMS = 3

-- `known` has the sets `moving` and `fixed` of int names, and the `lets` that are linear, as `linear` gives them.
local function is_fixed(text, known)
  for _, name in ipairs(expression.names(text)) do
    if not (known.fixed[name] or name == "min" or name == "max") then
      return false
    end
  end
  for number in text:gmatch("%f[%w_]%d[%w_]*") do
    if not number:find("^%d+$") or #number > 9 then
      return false
    end
  end
  return not text:find(".", 1, true)
end

local linear

local function linear_term(term, known)
  if is_fixed(term, known) then
    return { text = term, terms = 0 }
  elseif term:find("^%b()$") or known.lets[term] then
    local inner = known.lets[term] or linear(term:sub(2, -2), known)
    return inner and { text = "(" .. inner.text .. ")", terms = inner.terms }
  end
  local factors = expression.split(term, "*")
  if #factors > 2 then
    return nil
  end
  local coefficient
  if known.moving[factors[1]] then
    coefficient = factors[2] or "1"
  elseif factors[2] and known.moving[factors[2]] then
    coefficient = factors[1]
  else
    return nil
  end
  local is_one_factor = coefficient:find("^[%w_]+$") or coefficient:find("^%b()$")
  if is_one_factor and is_fixed(coefficient, known) then
    return { text = term, terms = 1 }
  end
  return nil
end

-- Nil if the index is not linear. Otherwise its `text` with the lets written out, and its count of moving `terms`.
function linear(text, known)
  if is_fixed(text, known) then
    return { text = text, terms = 0 }
  elseif text:gsub("%b()", ""):find("[^%w_+*/%% -]") then
    return nil
  end
  local parts, signs = expression.split(text, "+%-")
  local result = { text = "", terms = 0 }
  for index, part in ipairs(parts) do
    -- A sign that follows another operator is not the sum's.
    if (index > 1 and part == "") or part:find("[*/%%]$") then
      return nil
    end
    local term = linear_term(part, known)
    if not term then
      return nil
    end
    result = { text = result.text .. (index > 1 and (" %s "):format(signs[index]) or "") .. term.text,
      terms = result.terms + term.terms }
  end
  return result.terms <= MOST_TERMS and result or nil
end

-- Returns a function of an index's text.
return function(formula)
  local known = { moving = {}, fixed = util.set(formula.sizes), lets = {} }
  for _, axis in ipairs(util.joined(formula.over, formula.across)) do
    known.moving[axis.label] = true
  end
  for _, label in ipairs(formula.long or {}) do
    known.fixed[label] = nil
  end
  for _, param in ipairs(formula.params) do
    known.fixed[param.label] = param.type.class == "integer" and param.type.size <= (param.type.signed and 4 or 2)
  end
  for _, let in ipairs(formula.lets) do
    known.lets[let.label] = let.storage == "int" and linear(let.expr, known) or nil
  end
  return function(text)
    return linear(text, known)
  end
end
