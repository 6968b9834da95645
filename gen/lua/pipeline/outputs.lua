-- Reads what a pipeline's body returns: tensors, a list of them, or a table of them by name.

local calls = require("graph.calls")
local host = require("host")
local nodes = require("graph.nodes")
local operands = require("manifest.operands")
local tensors = require("graph.tensors")
local util = require("lib.util")

local function refuse(pipeline, ...)
  pipeline.entry:fail("body", ...)
end

-- A list, or a table by name.
local function returned_table(pipeline, results)
  local returned, count = { table.unpack(results, 1, results.n) }, results.n
  if results.n == 1 and type(results[1]) == "table" and not tensors.node(results[1]) then
    returned = results[1]
    count = util.count(returned)
    if #returned == 0 then
      return returned
    end
  end
  if #returned ~= count or util.count(returned) ~= count then
    refuse(pipeline, "the body must return tensors either all by name or all in order, with no nil")
  end
  return returned
end

local function usual_names(returned)
  if #returned == 0 then
    return util.sorted_keys(returned)
  elseif #returned == 1 then
    return { "output" }
  end
  return util.map(returned, function(_, index) return "output" .. index end)
end

-- `results` are as table.pack gives them. Each output has a `name`, a `node` and maybe an `alias`.
return function(trace, pipeline, results)
  local returned = returned_table(pipeline, results)
  local names, count = pipeline.output_names or usual_names(returned), util.count(returned)
  if pipeline.output_names and (count ~= #names or count == 0) then
    refuse(pipeline, "the body returns %d tensors, but outputs names %d", count, #names)
  elseif count == 0 or count > host.max_ports then
    refuse(pipeline, "the body returns %d tensors, but must return 1 to %d", count, host.max_ports)
  end
  local seen, aliases = {}, pipeline.output_aliases or {}
  local outputs = util.map(names, function(name, index)
    local node = tensors.node(rawget(returned, name) or rawget(returned, index))
    if not nodes.is_label(name) or seen[name] then
      refuse(pipeline, "each output needs a name of its own, which is %s", nodes.LABEL_RULE)
    elseif not node or not trace:owns(node) then
      refuse(pipeline, "the body returns no tensor of its own for the output %q", name)
    end
    seen[name] = true
    return { name = name, node = calls.as_output(trace, node), alias = aliases[name] }
  end)
  operands.check_aliases(pipeline.entry, "output_aliases", aliases, names)
  return outputs
end
