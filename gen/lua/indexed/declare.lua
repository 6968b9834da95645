-- Turns a user's `map` or `reduce` that has an `over` into a pipeline of one node.

local formula = require("indexed.formula")
local indexed = require("indexed.nodes")
local nodes = require("pipeline.nodes")
local operands = require("manifest.operands")
local util = require("lib.util")

local FIELDS = { "inputs", "params", "sizes", "over", "border", "interpolate", "let", "output", "outputs", "expr",
  "round", "overflow", "strategies", "optional" }

return function(entry, name, is_reduction)
  operands.check_name(entry, name)
  entry:allow(table.unpack(util.joined(FIELDS, is_reduction and { "across", "combine", "finish" } or {})))
  local read = formula.read(entry, is_reduction)
  for _, input in ipairs(read.inputs) do
    input.axes.is_open = true
  end
  return {
    name = name, entry = entry, inputs = read.inputs, params = read.params, sizes = read.options, help = "",
    output_names = util.map(read.outputs, function(output) return output.label end), fuses = true,
    is_indexed = true,
    make = function(add, inputs, given, label)
      local named = {}
      for key, value in pairs(given) do
        named[key] = nodes.of(value) or value
      end
      return indexed.add_formula(add, label, read, inputs, named, { is_own = true })
    end,
  }
end
