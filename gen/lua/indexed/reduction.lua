-- Reads what an indexed reduction has beside a map's fields. Gives its `terms`, and a `combine` that has:
--
--   identity  an expression, or "lowest" or "highest"
--   join      an expression of a and b. Or `beats`, the comparison by which an arg takes a later place
--   is_mean   the total is divided by the count

local expression = require("lib.expression")
local lets = require("manifest.lets")
local reductions = require("reduce.ops")
local types = require("types")
local util = require("lib.util")

local MAX_TERMS = 16
local RANGE_ENDS = { min = "lowest", max = "highest", [-math.huge] = "lowest", [math.huge] = "highest" }

-- The term is the user's, so these are the reductions that do nothing more than combine.
local function only_combines(name)
  return reductions.combines[name] or name == "mean"
end

local function named_combine(entry)
  local name = entry:string("combine"):lower()
  if not only_combines(name) then
    entry:fail(entry.fields.combine, 'unknown reduction "%s"; across takes %s', entry.fields.combine,
      table.concat(util.filter(util.sorted_keys(reductions.ops), only_combines), ", "))
  end
  local op = reductions.ops[name]
  local row = reductions.combines[op.combine]
  local combine = { identity = RANGE_ENDS[row.identity] or row.identity, beats = row.beats, is_mean = op.average }
  if not row.beats then
    combine.join = row.of_numbers or row.expr
  end
  return combine
end

local function identity_text(fields)
  local given = fields.fields.identity
  if math.type(given) == "integer" then
    return tostring(given)
  elseif math.type(given) then
    return RANGE_ENDS[given] or ("%.17g"):format(given)
  end
  return fields:string("identity")
end

local function read_combine(entry)
  if type(entry.fields.combine) ~= "table" then
    return named_combine(entry)
  end
  local combine = entry:nested("combine")
  combine:allow("identity", "expr")
  return { identity = combine:expression(identity_text(combine)), join = combine:expression(combine:string("expr")),
    origin = entry:origin(combine.fields.expr) }
end

local function type_of_total(read, text, combine)
  local is_float, operands = {}, util.joined(read.inputs, read.params)
  for _, operand in ipairs(operands) do
    is_float[operand.label] = operand.type.class == "float" or operand.filter ~= nil
  end
  for _, let in ipairs(read.lets) do
    is_float[let.label] = let.storage:find("^float") ~= nil or let.storage:find("^double") ~= nil
  end
  if not combine.is_mean and not expression.may_be_float(text, is_float) then
    return "long"
  elseif util.find(util.types_of(util.joined(operands, read.outputs)), types.f64) then
    return "double"
  end
  return "float"
end

-- What depends on `across` has no one value once the terms are joined.
local function check_finish(entry, read)
  local varies = util.set(util.column(read.across, "label"))
  local function first_varying(text)
    return util.first(expression.names(text), function(name) return varies[name] end)
  end
  for _, let in ipairs(read.lets) do
    varies[let.label] = first_varying(let.expr)
  end
  for _, output in ipairs(read.outputs) do
    if first_varying(output.expr) then
      entry:fail("finish", "finish cannot use %s, which depends on across", first_varying(output.expr))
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
    local declaration = text
    if not is_declared then
      declaration = type_of_total(read, text, combine) .. " total =" .. text
    end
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
