-- Reads what users' ops of every engine have: a name, inputs, parameters, an output and an expression.

local host = require("host")
local lets = require("manifest.lets")
local operands = require("manifest.operands")
local util = require("lib.util")

local function quoted_list(list)
  return table.concat(util.map(list, function(operand)
    return ("%q"):format(operand.text)
  end), ", ")
end

-- Returns the op's record and its one signature.
return function(entry, engine, name)
  operands.check_name(entry, name)
  entry:allow("inputs", "params", "output", "expr", "let", "strategies", "optional", table.unpack(engine.own.fields))
  local scope = { labels = {}, most = host.max_operands, in_code = true }
  local inputs, params = operands.read(entry, "inputs", scope), operands.read(entry, "params", scope)
  local output, input_types = entry:type(entry:string("output")), util.types_of(inputs)
  local expr = entry:expression(entry:string("expr"))
  local let_list, rounding = lets.read(entry, scope), lets.read_rounding(entry, { output })
  local declared = engine.own.declare(entry, {
    lets = let_list, round = rounding.round, overflow = rounding.overflow,
    name = name, inputs = inputs, params = params, output = output, expr = expr,
    origin = entry:origin("inputs"), expr_origin = entry:origin(entry.fields.expr),
    -- The name's length keeps "a_u8" on f32 apart from "a" on u8 and f32.
    family_name = ("own%d_%s_%s_to_%s"):format(#name, name, util.names(input_types, "_"), output.name),
  })

  local op = util.merged(declared.op or {},
    { name = name, engine = engine.rules[engine.own.rules].number, input_count = #inputs })
  -- What all of an op's overloads must share.
  op.form = ("%d %d %s %s %s"):format(op.engine, #inputs, op.gives_index, op.needs_elements,
    table.concat(util.map(params, function(param)
      return param.label
    end), ","))
  local declaration = ("%s %q { inputs = { %s }, %soutput = %q, expr = %q%s"):format(engine.name, name,
    quoted_list(inputs), #params > 0 and "params = { " .. quoted_list(params) .. " }, " or "", output.name, expr,
    lets.format(let_list, rounding) .. (declared.text or ""))
  return op, { inputs = input_types, output = output, family = declared.family, declaration = declaration,
    line = entry:origin("inputs").line }
end
