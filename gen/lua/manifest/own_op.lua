-- Reads what users' ops of every engine have: a name, inputs, parameters, an output and an expression.

local host = require("host")
local types = require("types")
local util = require("lib.util")

local MAX_NAME, MAX_OPERANDS = 48, host.max_operands

local keywords = {}
for word in ([[auto bool break case char const constant continue default do double else enum extern false float for
  generic global goto half if inline int kernel local long private read_only read_write register restrict return short
  signed sizeof static struct switch true typedef union unsigned void volatile while write_only]]):gmatch("%S+") do
  keywords[word] = true
end

local function check_name(entry, name, within)
  if not name:find("^[A-Za-z][A-Za-z0-9_]*$") or #name > MAX_NAME then
    entry:fail(within or name, "%q is no name: use a letter, then letters, digits and _, %d at most",
      name:sub(1, 80), MAX_NAME)
  end
end

local function default_of(entry, type, text, within)
  local bits, reason = host.default_bits(text, type.id)
  return bits or entry:fail(within, "%s", reason)
end

local function read_operands(entry, key, labels)
  local list = entry:strings(key, key == "params")
  if #list > MAX_OPERANDS then
    entry:fail(key, "%s has %d %s; the limit is %d", entry.what, #list, key, MAX_OPERANDS)
  end
  return util.map(list, function(text)
    local type_name, label, rest = text:match("^%s*(%S+)%s+([^%s=]+)%s*(.*)$")
    local default = rest and rest:match("^=%s*(%S.-)%s*$")
    if not label or (rest ~= "" and not (default and key == "params")) then
      entry:fail(text, '%q should be a type and a name, as in "f32 x"', text:sub(1, 80))
    end
    local type = entry:type(type_name, text)
    check_name(entry, label, text)
    if keywords[label] then
      entry:fail(text, '"%s" is a keyword of OpenCL C; choose another name', label)
    elseif labels[label] then
      entry:fail(text, 'the name "%s" is used twice', label)
    elseif key == "params" and (type.class == "complex" or type.compute ~= type and type ~= types.bool) then
      entry:fail(text, "a parameter cannot be %s; use bool, an integer type, f32 or f64", type.name)
    end
    labels[label] = true
    return { type = type, label = label, default = default and default_of(entry, type, default, text),
      text = ("%s %s%s"):format(type.name, label, default and " = " .. default or "") }
  end)
end

local function quoted_list(operands)
  return table.concat(util.map(operands, function(operand)
    return ("%q"):format(operand.text)
  end), ", ")
end

-- Returns the op's record and its one signature.
return function(entry, engine, name)
  check_name(entry, name)
  entry:allow("inputs", "params", "output", "expr", "strategies", "optional", table.unpack(engine.own.fields))
  local labels = {}
  local inputs, params = read_operands(entry, "inputs", labels), read_operands(entry, "params", labels)
  local output, input_types = entry:type(entry:string("output")), util.types_of(inputs)
  local expr = entry:expression(entry:string("expr"))
  local declared = engine.own.declare(entry, {
    name = name, inputs = inputs, params = params, output = output, expr = expr,
    origin = entry:origin("inputs"), expr_origin = entry:origin(entry.fields.expr),
    -- The name's length keeps "a_u8" on f32 apart from "a" on u8 and f32.
    family_name = ("own%d_%s_%s_to_%s"):format(#name, name, util.names(input_types, "_"), output.name),
  })

  local op = util.merged(declared.op or {},
    { name = name, engine = engine.rules[engine.own.rules].number, input_count = #inputs, type_mask = 0 })
  -- What all of an op's overloads must share.
  op.form = ("%d %d %s %s %s"):format(op.engine, #inputs, op.gives_index, op.needs_elements,
    table.concat(util.map(params, function(param)
      return param.label
    end), ","))
  local declaration = ("%s %q { inputs = { %s }, %soutput = %q, expr = %q%s"):format(engine.name, name,
    quoted_list(inputs), #params > 0 and "params = { " .. quoted_list(params) .. " }, " or "", output.name, expr,
    declared.spelling or "")
  return op, { inputs = input_types, output = output, family = declared.family, declaration = declaration,
    line = entry:origin("inputs").line }
end
