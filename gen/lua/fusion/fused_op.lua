-- Makes one op of a group of nodes. Its name comes from what it computes, so equal groups share their kernels, in
-- any pipeline and any bundle.

local groups = require("fusion.groups")
local host = require("host")
local new_linker = require("fusion.linker")
local sandbox = require("sandbox")
local shapes = require("lib.shapes")
local util = require("lib.util")

local MAX_READABLE = 60

-- In the order of use, except that the kernels read their first input best if it has the whole shape.
local function ordered_inputs(group, whole)
  local function is_whole(input)
    return shapes.same(input.shape, whole) and not input.repeats
  end
  local inputs = groups.input_list(group)
  return util.joined(util.filter(inputs, is_whole), util.filter(inputs, function(input) return not is_whole(input) end))
end

-- Each of these returns the fused op's inputs, and adds its steps to `parts`.

local function link_map(group, linker, parts)
  local inputs = ordered_inputs(group, group.root.shape)
  parts.load = linker:step("fused", inputs, group.root)
  return inputs
end

local function link_around(group, linker, parts)
  local anchor = group.anchor
  local inputs, fusion = ordered_inputs(group, anchor.inputs[1].shape), anchor.op.fusion
  local own_step = fusion.own_step and fusion.own_step(anchor.signature)
  if own_step then
    parts.load = linker:step("fused", inputs, anchor, own_step)
  else
    parts.load = linker:step("fused", inputs, anchor.inputs[1])
  end
  if group.root ~= anchor then
    parts.store = linker:step("epilogue", { anchor }, group.root)
  end
  return inputs
end

local function link_after(group, linker, parts)
  local anchor = group.anchor
  parts.own_params = util.map(anchor.params, function(param) return linker:step("parameter", {}, param) end)
  local epilogue = { inputs = group.inputs, members = groups.steps_of(group) }
  local further = groups.input_list(epilogue)
  if group.root ~= anchor then
    parts.store = linker:step("epilogue", util.joined(group.results or { anchor }, further), group.root)
  end
  local own, prologue = anchor.inputs, group.prologue
  if prologue then
    parts.load = linker:step("prologue", util.joined({ prologue.input }, prologue.others), anchor.inputs[1])
    parts.loaded_count = #prologue.others
    own = util.joined(util.merged(own, { prologue.input }), prologue.others)
  end
  local inputs = util.joined(own, further)
  parts.params, parts.inputs, parts.shapes = linker.params, util.types_of(inputs), util.column(inputs, "shape")
  return inputs
end

local function link(group, linker, parts)
  if not group.anchor then
    return link_map(group, linker, parts)
  elseif group.anchor.op.fusion.keeps_inputs then
    return link_after(group, linker, parts)
  end
  return link_around(group, linker, parts)
end

local function name_of(group, main, inputs, linker, parts)
  local key = main.op.fusion.key and main.op.fusion.key(parts, main.type)
  local words = util.joined(linker.words,
    { util.names(util.types_of(inputs)), main.op.name, main.type.name, main.signature.family.name, key or "" })
  if main.allows_f16 then
    table.insert(words, "f16 arithmetic")
  end
  local readable = util.names(util.column(groups.all_members(group), "op"), "_"):sub(1, MAX_READABLE)
  return ("fused_%s_%016x"):format(readable, host.checksum(table.concat(words, "\n")))
end

local function new_op(main, inputs, parts)
  local op, fusion = main.op, main.op.fusion
  local engine = parts.loaded_count and op.loading_engine or op.engine
  return {
    op = { name = "_" .. parts.name, engine = engine, input_count = #inputs, scaled = fusion.finishes_with_params,
      gives_index = op.gives_index, needs_elements = op.needs_elements, is_useful = op.is_useful },
    signature = { inputs = util.types_of(inputs), output = parts.output, default = true, declaration = parts.name,
      family = util.merged(fusion.family(main.signature, parts), { allows_f16 = main.allows_f16 }) },
  }
end

-- `known` keeps the ops that were made. Returns the fields that the group's root takes.
return function(group, known)
  local root, main, linker = group.root, group.anchor or group.root, new_linker()
  local parts = { output = root.type, options = {} }
  if group.anchor then
    parts.options = group.anchor.options
  end
  local inputs = link(group, linker, parts)
  if #linker.params > host.max_operands then
    sandbox.fail(root.origin, "%s depends on more than %d parameters and sizes", root.label, host.max_operands)
  end
  parts.name = name_of(group, main, inputs, linker, parts)
  known[parts.name] = known[parts.name] or new_op(main, inputs, parts)
  local options = parts.options
  if main.op.fusion.options then
    options = main.op.fusion.options(parts)
  end
  if parts.loaded_count then
    options = util.merged(options, { loaded_inputs = { parts.loaded_count } })
  end
  return util.merged(known[parts.name], { inputs = inputs, params = linker.scalars, options = options,
    label = groups.joined_labels(groups.all_members(group)), origin = main.origin })
end
