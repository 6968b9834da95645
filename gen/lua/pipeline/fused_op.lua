-- Makes one op of a group of nodes. Its name comes from what it computes, so equal groups share their kernels, in
-- any pipeline and any bundle.

local groups = require("pipeline.groups")
local host = require("host")
local sandbox = require("sandbox")
local shapes = require("lib.shapes")
local steps = require("lib.steps")
local util = require("lib.util")

local MAX_READABLE = 60

-- In the order of use, except that the kernels read their first input best if it has the whole shape.
local function ordered_inputs(group)
  local whole = (group.anchor and group.anchor.inputs[1] or group.root).shape
  local full, others, seen = {}, {}, {}
  for _, member in ipairs(group.members) do
    for _, input in ipairs(member.inputs) do
      if group.inputs[input] and not seen[input] then
        seen[input] = true
        table.insert(shapes.same(input.shape, whole) and not input.repeats and full or others, input)
      end
    end
  end
  return util.joined(full, others)
end

-- Turns nodes into the links of a graph step. `shared` has the kernel's `params`, and the `words` that define it.
local function new_linker(inputs, shared)
  local links, operand_of = {}, {}
  for index, input in ipairs(inputs) do
    operand_of[input] = { input = index, type = input.type }
  end

  local function param_of(scalar)
    local key = groups.param_key(scalar)
    if not shared.number_of[key] then
      table.insert(shared.scalars, scalar)
      table.insert(shared.params, { type = scalar.type, label = "p" .. #shared.scalars })
      shared.number_of[key] = #shared.scalars
    end
    return { param = shared.number_of[key], type = scalar.type }
  end

  local operand
  local function link(node, step)
    local made = { step = step, operands = util.map(node.inputs, operand), params = util.map(node.params, operand),
      scale = node.scale }
    links[#links + 1] = made
    table.insert(shared.words, ("%s %s %s"):format(node.signature.family.name, node.op.type_mask == 0
      and node.signature.declaration or "", node.scale or ""))
    for _, each in ipairs(util.joined(made.operands, made.params)) do
      table.insert(shared.words, ("%s %s %s %s %s"):format(each.type.name, each.input, each.link, each.param,
        each.literal))
    end
    return { link = #links, type = step.output }
  end

  function operand(node)
    operand_of[node] = operand_of[node] or node.bits
      and { literal = steps.literal(node.type, node.bits), type = node.type }
      or node.kind == "scalar" and param_of(node) or link(node, node.signature.family.step)
    return operand_of[node]
  end

  -- The step that gives `node`. For an op that is not elementwise, `step` says what it does to its inputs first.
  return function(name, node, step)
    local result = step and link(node, step) or operand(node)
    table.insert(shared.words, name .. (node.is_scalar and (" %s %s"):format(result.literal, result.param) or ""))
    return util.merged(steps.graph(name, inputs, shared.params, links, result.type), { result = result })
  end
end

-- Each of these returns the fused op's inputs, and adds its steps to `parts`.

local function around(group, shared, parts)
  local anchor, inputs = group.anchor, ordered_inputs(group)
  local fusion = (anchor or group.root).op.fusion
  local own_step = anchor and fusion.own_step and fusion.own_step(anchor.signature)
  parts.load = new_linker(inputs, shared)("fused", own_step and anchor or anchor and anchor.inputs[1]
    or group.root, own_step)
  parts.store = group.epilogue and new_linker({ anchor }, shared)("epilogue", group.root)
  return inputs
end

local function after(group, shared, parts)
  local anchor, further, seen = group.anchor, {}, {}
  for _, member in ipairs(group.members) do
    for _, input in ipairs(member ~= anchor and member.inputs or {}) do
      further[#further + 1] = group.inputs[input] and not seen[input] and input or nil
      seen[input] = true
    end
  end
  parts.own_params = util.map(anchor.params, function(param) return new_linker({}, shared)("parameter", param) end)
  parts.store = group.epilogue and new_linker(util.joined({ anchor }, further), shared)("epilogue", group.root)
  parts.params, parts.inputs = shared.params, util.types_of(util.joined(anchor.inputs, further))
  return util.joined(anchor.inputs, further)
end

-- `known` keeps the ops that were made. Returns the fields that the group's root takes.
return function(group, known)
  table.sort(group.members, function(a, b) return a.serial < b.serial end)
  local root, anchor = group.root, group.anchor
  local shared = { params = {}, scalars = {}, number_of = {}, words = {} }
  local main = anchor or root
  local fusion, options = main.op.fusion, anchor and anchor.options or {}
  local parts = { output = root.type, options = options }
  local inputs = (fusion.keeps_inputs and after or around)(group, shared, parts)
  if #shared.params > host.max_operands then
    sandbox.fail(root.origin, "%s depends on more than %d parameters and sizes", root.label, host.max_operands)
  end

  local words = util.joined(shared.words, { util.names(util.types_of(inputs)), main.op.name, main.type.name,
    main.signature.family.name, fusion.key and fusion.key(parts, main.type) or "" })
  local readable = util.names(util.map(group.members, function(member) return member.op end), "_"):sub(1, MAX_READABLE)
  parts.name = ("fused_%s_%016x"):format(readable, host.checksum(table.concat(words, "\n")))
  known[parts.name] = known[parts.name] or {
    op = { name = "_" .. parts.name, engine = main.op.engine, input_count = #inputs, type_mask = 0,
      scaled = fusion.finishes_with_params,
      gives_index = main.op.gives_index, needs_elements = main.op.needs_elements, is_useful = main.op.is_useful },
    signature = { inputs = util.types_of(inputs), output = root.type, default = true, declaration = parts.name,
      family = fusion.family(main.signature, parts) },
  }
  return util.merged(known[parts.name], { inputs = inputs, params = shared.scalars,
    label = groups.joined_labels(group.members),
    options = fusion.options and fusion.options(parts) or options, origin = main.origin })
end
