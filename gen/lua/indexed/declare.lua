-- Turns a user's `map` or `reduce` that has an `over` into a pipeline of one node.

local formula = require("indexed.formula")
local indexed = require("indexed.nodes")
local operands = require("manifest.operands")
local tensors = require("graph.tensors")
local util = require("lib.util")

local FIELDS = { "inputs", "params", "sizes", "over", "border", "interpolate", "let", "output", "outputs", "expr",
  "round", "overflow", "strategies", "optional" }

return function(entry, name, is_reduction)
  operands.check_name(entry, name)
  if is_reduction then
    entry:allow(table.unpack(util.joined(FIELDS, { "across", "combine", "finish" })))
  else
    entry:allow(table.unpack(FIELDS))
  end
  local read = formula.read(entry, is_reduction)
  for _, input in ipairs(read.inputs) do
    input.axes.is_open = true
  end
  return {
    name = name, entry = entry, inputs = read.inputs, params = read.params, sizes = read.options, help = "",
    output_names = util.column(read.outputs, "label"), fuses = true, is_indexed = true,
    make = function(trace, inputs, given, label)
      local named = {}
      for key, value in pairs(given) do
        named[key] = tensors.node(value) or value
      end
      return indexed.add_formula(trace, label, read, inputs, named, { is_own = true })
    end,
  }
end
