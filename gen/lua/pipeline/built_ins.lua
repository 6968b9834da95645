-- The names that any pipeline's body may call. Each is a function of the trace and the call's arguments.

local call_library = require("indexed.call")
local calls = require("graph.calls")
local engines = require("engines")
local functions = require("pipeline.functions")
local library = require("library.ops")
local matmul = require("pipeline.transposed_products")
local tensors = require("graph.tensors")
local util = require("lib.util")
local views = require("graph.views")

local built_ins = util.merged(functions)

for name in pairs(views) do
  built_ins[name] = function(trace, arguments)
    return tensors.new(calls.view(trace, name, arguments))
  end
end

for name, op in pairs(library) do
  built_ins[name] = function(trace, arguments)
    return table.unpack(util.map({ call_library(trace, op, arguments) }, tensors.new))
  end
end

for name, op in pairs(engines.ops) do
  if op.input_count > 0 then
    built_ins[name] = function(trace, arguments)
      return tensors.new(calls.op(trace, op, nil, arguments))
    end
  end
end

function built_ins.matmul(trace, arguments)
  return tensors.new(matmul(trace, arguments))
end

return built_ins
