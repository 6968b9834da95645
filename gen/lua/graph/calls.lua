-- Makes the nodes for one call of an op or a view. `arguments` are as table.pack gives them.

local engines = require("engines")
local host = require("host")
local layout = require("graph.layout")
local nodes = require("graph.nodes")
local operands = require("graph.operands")
local pack = require("graph.packing")
local read_options = require("graph.options")
local shapes = require("lib.shapes")
local signatures = require("graph.signatures")
local steps = require("lib.steps")
local tensors = require("graph.tensors")
local types = require("types")
local util = require("lib.util")
local views = require("graph.views")

local MAX_JOINED = 4096
local GENERAL_KEYS = { "output", "quant", "label" }

local calls = {}

function calls.refuse_count(input_count)
  shapes.fail("it takes %s, and then maybe a table of options", util.counted(input_count, "input"))
end

-- An op's optional inputs come before its table of options.
local function count_inputs(op, arguments)
  local count = op.input_count
  while count < (op.most_inputs or 0) and arguments[count + 1] and not util.is_plain_table(arguments[count + 1]) do
    count = count + 1
  end
  for index = 1, count do
    if arguments[index] == nil and index <= arguments.n then
      shapes.fail("input %d is nil", index)
    elseif arguments[index] == nil or arguments.n > count + 1 then
      calls.refuse_count(op.input_count)
    end
  end
  return count
end

local function read_quant(given, output)
  local scale, zero_point
  if util.is_plain_table(given) and #given == 2 then
    scale, zero_point = given[1], given[2]
  end
  local are_numbers = math.type(scale or "") and math.type(zero_point or "")
  local integer = output.quantised_as
  if not (integer and are_numbers and scale > 0 and host.scalar_bits(zero_point, integer.id)) then
    shapes.fail("quant takes { step, zero point }, for a quantised output")
  end
  return { step_bits = steps.default_bits(types.f32, scale), zero_point = math.tointeger(zero_point) }
end

local function in_order(trace, node, order)
  return layout.arrange(node, order, function()
    return operands.add_op(trace, engines.ops.copy, engines.signature(engines.ops.copy, { node.type }), { node })
  end)
end

-- Whether an op that is slow in any layout but its own may write a node, through fused steps and views.
local function needs_layout(node, is_seen)
  if not node or not node.layout or is_seen[node] then
    return false
  end
  is_seen[node] = true
  if not node.op then
    return util.any(node.inputs, function(input) return needs_layout(input, is_seen) end)
  elseif node.op.is_elementwise then
    return needs_layout(util.first(node.inputs, function(input) return input.layout == node.layout end), is_seen)
  end
  return node.op.needs_layout and node.op.needs_layout(node)
end

-- An output is row-major, so such an op writes its own layout first.
function calls.as_output(trace, node)
  if node.copied_as and needs_layout(node.inputs[1], {}) then
    node.inputs[1], node.copied_as = in_order(trace, node.inputs[1], node.copied_as), nil
  end
  return needs_layout(node, {}) and in_order(trace, node, util.range(#node.shape)) or node
end

-- The input in the layout that the op reads best. Its later inputs are weights.
local function arranged(trace, op, node, index, options)
  local order = op.input_layout and not node.shape.leading and op.input_layout(index, node.shape, options, node.type)
  if not order then
    return node
  end
  local packed = (index > 1 or order.only_rows) and pack(node, order)
  if index > 1 or packed and packed ~= node then
    return packed
  end
  return in_order(trace, node, order)
end

-- A parameter of a user's op hides the option or the general key of its name, which may be newer than the manifest.
local function without_params(given, overloads)
  if not overloads or not util.is_plain_table(given) then
    return given
  end
  local rest = util.merged(given, {})
  for _, param in ipairs(overloads[1].family.params) do
    rest[param.label] = nil
  end
  return rest
end

-- `overloads` are those of a user's op, and nil for a built-in one.
function calls.op(trace, op, overloads, arguments)
  local count = count_inputs(op, arguments)
  local given = arguments[count + 1] or {}
  local rest = without_params(given, overloads)
  local general = util.is_plain_table(rest) and rest or {}
  local output = general.output and operands.read_type(general.output)
  local signature
  if overloads then
    signature = signatures.of_own(op, overloads, arguments, output)
  else
    signature = signatures.of_built_in(op, table.pack(table.unpack(arguments, 1, count)), output)
  end
  local params = signature.family.params
  if signature.hides_params then
    params = {}
  end
  local options = read_options(rest, engines.options_of(op), util.joined(util.column(params, "label"), GENERAL_KEYS))
  local inputs = util.map(signature.inputs, function(wanted, index)
    if op.is_elementwise then
      return operands.read(trace, arguments[index], wanted)
    end
    if index > op.input_count and math.type(arguments[index]) then
      return trace:add(nodes.constant(arguments[index], wanted))
    end
    return arranged(trace, op, operands.read_tensor(trace, arguments[index], wanted), index, options)
  end)
  return operands.add_op(trace, op, signature, inputs, {
    options = options,
    label = operands.read_label(general.label),
    quant = general.quant and read_quant(general.quant, signature.output),
    params = util.map(params, function(param) return operands.read_param(trace, given[param.label], param) end),
  })
end

-- The one axis that a transpose moves, if that leaves the input's memory row-major. A plan can undo such a move, so the
-- op before it can write straight into an output or a concatenation.
local function restoring_move(input, options)
  local order = input.layout and shapes.order(input.shape, options.axes)
  if not order or not layout.agree(input.shape, input.layout, order) then
    return nil
  end
  for to, from in ipairs(order) do
    local move = { from = from - 1, to = to - 1 }
    if shapes.same(shapes.moved_order(input.shape, move), order) then
      return move
    end
  end
  return nil
end

function calls.add_view(trace, name, inputs, options, label)
  local move = name == "transpose" and restoring_move(inputs[1], options)
  if move then
    name, options = "move_axis", move
  end
  return trace:add({ kind = "view", name = name, inputs = inputs, type = inputs[1].type, options = options,
    shape = views[name].shape(util.column(inputs, "shape"), options), label = label })
end

local function view_inputs(view, arguments)
  local list, wanted = { arguments[1] }, "a tensor"
  if view.joins then
    list, wanted = arguments[1], ("a list of 1 to %d tensors"):format(MAX_JOINED)
  end
  local fits = util.is_plain_table(list) and #list >= 1 and #list <= MAX_JOINED and util.all(list, tensors.node)
  if not fits or arguments.n > 2 then
    shapes.fail("it takes %s, and then a table of options", wanted)
  end
  return util.map(list, tensors.node)
end

function calls.view(trace, name, arguments)
  local inputs = util.map(view_inputs(views[name], arguments), function(node)
    return operands.as_tensor(trace, node)
  end)
  for _, input in ipairs(inputs) do
    if input.type ~= inputs[1].type then
      shapes.fail("its inputs are %s and %s; op.cast converts", inputs[1].type.name, input.type.name)
    end
  end
  local given = tensors.shape_as_list(arguments[2] or {})
  local options = read_options(given, views[name].options, { "label" })
  return calls.add_view(trace, name, inputs, options, operands.read_label(given.label) or name)
end

return calls
