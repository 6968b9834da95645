-- Decides what a runner does for the inputs that a pipeline's `state` and `defaults` name.

local lengths = require("pipeline.lengths")
local shapes = require("lib.shapes")
local types = require("types")
local util = require("lib.util")

local function numbers_by_name(names)
  local numbers = {}
  for index, name in ipairs(names) do
    numbers[name] = index
  end
  return numbers
end

-- Gives each (input's number, value) of a field, in the inputs' order.
local function read_field(pipeline, key, example)
  local entry, labels = pipeline.entry, util.column(pipeline.inputs, "label")
  local given, known = entry.fields[key] or {}, util.set(labels)
  if not util.is_plain_table(given) then
    entry:fail(key, "%s should be a table, as in %s", key, example)
  end
  for name in pairs(given) do
    if not known[name] then
      entry:fail(key, "%s has %q, which is none of %s", key, tostring(name), table.concat(labels, ", "))
    end
  end
  local list = {}
  for index, label in ipairs(labels) do
    local node = pipeline.input_nodes[index]
    if given[label] and (node.shape.leading or node.type.quantised_as) then
      entry:fail(key, "%s must list all its axes, and cannot be quantised", pipeline.inputs[index].text)
    elseif given[label] then
      table.insert(list, { index = index, label = label, node = node, value = given[label] })
    end
  end
  return list
end

local function check_fit(pipeline, state, output)
  local old, new = state.node, output.node
  local fits = old.type == new.type and #old.shape == #new.shape and not new.shape.leading
  for place, extent in ipairs(old.shape) do
    fits = fits and not (math.type(extent) and shapes.differ(extent, new.shape[place]))
  end
  if not fits then
    pipeline.entry:fail("state", "the output %s is %s, so it cannot replace %s", output.name, shapes.format_tensor(new),
      pipeline.inputs[state.index].text)
  end
end

-- A state grows where its output is a concatenation, or a window of one. An op may write into a cache's old positions
-- too, so then nothing else may read them.
local function tie(pipeline, graph, state, number)
  check_fit(pipeline, state, pipeline.outputs[number])
  local new, role = pipeline.outputs[number].node, { kind = "recurrent", output = number }
  if new.after and #graph.users[state.node] == 1 and not graph.is_output[state.node] then
    new = new.inputs[1]
  end
  local joined = new
  while joined.name == "slice" do
    joined = joined.inputs[1]
  end
  local place = joined.name == "concat" and shapes.place(joined.shape, joined.options.axis)
  if place and not math.type(state.node.shape[place]) then
    role.growing_places = { place }
  end
  if role.growing_places and joined == new and new.inputs[1] == state.node then
    role.kind, role.growth = "cache", new.shape[place] - state.node.shape[place]
  end
  return role
end

local function read_state(pipeline, graph, roles)
  local numbers, is_taken = numbers_by_name(util.column(pipeline.outputs, "name")), {}
  for _, state in ipairs(read_field(pipeline, "state", '{ past = "present" }')) do
    local number = numbers[state.value]
    if state.value == true then
      roles[state.index] = { kind = "kept" }
    elseif not number or is_taken[number] then
      pipeline.entry:fail("state", "the state %s needs the name of an output of its own, or true", state.label)
    else
      roles[state.index], is_taken[number] = tie(pipeline, graph, state, number), true
    end
  end
end

-- A runner knows these before it plans.
local function plain_extents(pipeline, roles, defaults)
  local extents, has_default = {}, util.set(util.column(defaults, "index"))
  for index, node in ipairs(pipeline.input_nodes) do
    for _, extent in ipairs(not roles[index] and not has_default[index] and node.shape or {}) do
      extents[extent] = true
    end
  end
  return extents
end

local function first_growth(pipeline, roles)
  for index in ipairs(pipeline.inputs) do
    if roles[index] and roles[index].growth then
      return roles[index].growth
    end
  end
  return nil
end

local function read_defaults(pipeline, graph, roles)
  local entry, defaults = pipeline.entry, read_field(pipeline, "defaults", '{ attention_mask = "mask" }')
  local growth, extents, has_mask = first_growth(pipeline, roles), plain_extents(pipeline, roles, defaults), false
  local function is_known(extent)
    return math.type(extent) or extents[extent]
  end
  for _, default in ipairs(defaults) do
    local type, shape = default.node.type, default.node.shape
    if default.value ~= "mask" and default.value ~= "positions" or has_mask and default.value == "mask" then
      entry:fail("defaults", 'a default is "positions" or, for one input at most, "mask"')
    elseif roles[default.index] or #shape == 0 or type.class ~= "integer" and type ~= types.bool then
      entry:fail("defaults", "%s must have an axis and whole numbers, and cannot be state too", default.label)
    elseif default.value == "mask" and #shape > 2 then
      entry:fail("defaults", "the mask %s may have a batch and positions, and no more axes", default.label)
    elseif not growth or not is_known(growth) then
      entry:fail("defaults", "%s needs a cache that grows by a number or by a plain input's extent", default.label)
    elseif not util.all({ table.unpack(shape, 1, #shape - 1) }, is_known) then
      entry:fail("defaults", "the plain inputs must give each extent of %s but the last", default.label)
    end
    local is_counted = default.value == "mask" and util.any(graph.list, function(node) return node.counts_mask end)
    roles[default.index] = { kind = default.value, growth = growth, is_counted = is_counted }
    has_mask = has_mask or default.value == "mask"
  end
end

-- After the body has run. Gives a role for some of the inputs' numbers. Each has a `kind`; if an `output` replaces it,
-- maybe its `growing_places`; and for a cache or a default, the `growth` of the caches in a run. A mask
-- `is_counted` if the pipeline has mask_lengths. Then it gives what lengths.lua finds.
return function(pipeline, graph)
  local roles = {}
  if pipeline.loop then
    return roles
  end
  read_state(pipeline, graph, roles)
  read_defaults(pipeline, graph, roles)
  if #pipeline.roots > #pipeline.outputs then
    return roles
  end
  return roles, lengths.freedom(pipeline, graph, roles, plain_extents(pipeline, roles, {}))
end
