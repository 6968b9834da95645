-- Reads what an indexed reduction has beside a map's fields. Gives its `terms`, and a `combine` that has:
--
--   identity  an expression, or "lowest" or "highest"
--   join      an expression of a and b. Or `beats`, the comparison by which an arg takes a later place
--   is_mean   the total is divided by the count

local expression = require("lib.expression")
local lets = require("manifest.lets")
local types = require("types")
local util = require("lib.util")

local MAX_TERMS = 16

local COMBINES = {
  sum = { identity = "0", join = "a + b" },
  mean = { identity = "0", join = "a + b", is_mean = true },
  prod = { identity = "1", join = "a * b" },
  min = { identity = "highest", join = "a < b || a != a ? a : b" },
  max = { identity = "lowest", join = "a > b || a != a ? a : b" },
  any = { identity = "0", join = "a != 0 || b != 0" },
  all = { identity = "1", join = "a != 0 && b != 0" },
  argmin = { identity = "highest", beats = "<" },
  argmax = { identity = "lowest", beats = ">" },
}

local function read_combine(entry)
  if type(entry.fields.combine) ~= "table" then
    return COMBINES[entry:string("combine"):lower()] or entry:fail(entry.fields.combine,
      'unknown reduction "%s"; across takes %s', entry.fields.combine, table.concat(util.sorted_keys(COMBINES), ", "))
  end
  local combine = entry:nested("combine")
  local given = combine.fields.identity
  combine:allow("identity", "expr")
  local number = given == math.huge and "highest" or given == -math.huge and "lowest"
    or math.type(given) and (math.type(given) == "integer" and "%d" or "%.17g"):format(given)
  return { identity = combine:expression(number or combine:string("identity")),
    join = combine:expression(combine:string("expr")), origin = entry:origin(combine.fields.expr) }
end

local function storage_of_total(read, text, combine)
  local is_float, real = {}, "float"
  for _, operand in ipairs(util.joined(read.inputs, read.params)) do
    is_float[operand.label] = operand.type.class == "float" or operand.filter ~= nil
  end
  for _, operand in ipairs(util.joined(util.joined(read.inputs, read.params), read.outputs)) do
    real = operand.type == types.f64 and "double" or real
  end
  for _, let in ipairs(read.lets) do
    is_float[let.label] = let.storage:find("^float") or let.storage:find("^double") or false
  end
  return (combine.is_mean or expression.may_be_float(text, is_float)) and real or "long"
end

-- What depends on `across` has no one value once the terms are joined.
local function check_finish(entry, read)
  local varies = {}
  for _, axis in ipairs(read.across) do
    varies[axis.label] = true
  end
  for _, part in ipairs(util.joined(read.lets, read.outputs)) do
    for _, name in ipairs(expression.names(part.expr)) do
      if varies[name] and not part.storage then
        entry:fail("finish", "finish cannot use %s, which depends on across", name)
      end
      varies[part.label] = varies[part.label] or part.storage and varies[name]
    end
  end
end

return function(entry, read, scope)
  local combine, texts = read_combine(entry), entry:strings("expr")
  local is_declared = texts[1]:find("^%s*[%w_]+%s+[%w_]+%s*=[^=]")
  if #texts > MAX_TERMS or #texts > 1 and not is_declared then
    entry:fail("expr", 'expr is one term, or up to %d that are declared, as in "float mass = x(i)"', MAX_TERMS)
  end
  local terms = util.map(texts, function(text)
    local declaration = is_declared and text or storage_of_total(read, text, combine) .. " total =" .. text
    local term = lets.read_one(entry, declaration, scope)
    if term.storage:find("%d") or term.storage == "bool" then
      entry:fail(text, "a term is one number, such as an int or a float")
    end
    return util.merged(term, { origin = entry:origin(text) })
  end)
  if entry.fields.finish == nil and not (#terms == 1 and terms[1].label == "total") then
    entry:fail("expr", "%s has named terms, so it needs a finish", entry.what)
  end
  check_finish(entry, read)
  return { terms = terms, combine = combine }
end
