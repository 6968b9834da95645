-- A product of a transposed input and a matrix of weights is the transpose of the weights' transpose times the input.
-- That form reads both as they lie, and its result suits a second such product, as where a model mixes its tokens.

local calls = require("graph.calls")
local engines = require("engines")
local layout = require("graph.layout")
local tensors = require("graph.tensors")
local util = require("lib.util")

local LEAST_COLUMNS = 32

local function is_transposed(x, weights, options)
  local rows = x and #x.shape >= 2 and not x.shape.leading and x.shape[#x.shape - 1]
  local has_matrix = weights and weights.kind == "constant" and #weights.shape == 2 and weights.type.class == "float"
  -- Heads that were joined are followed by layers that want rows, so they are worth a copy.
  return has_matrix and rows and x.name ~= "reshape" and math.type(rows) and rows >= LEAST_COLUMNS
    and layout.innermost(x) == #x.shape - 1
    and (options == nil or util.is_plain_table(options) and not options.few_rows)
end

-- Gives the node of a call of matmul.
return function(trace, arguments)
  local x, weights, options = tensors.node(arguments[1]), tensors.node(arguments[2]), arguments[3]
  if arguments.n > 3 or not is_transposed(x, weights, options) or x.type ~= weights.type
    or x.shape[#x.shape] ~= weights.shape[1] then
    return calls.op(trace, engines.ops.matmul, nil, arguments)
  end
  local function swapped(node)
    return calls.add_view(trace, "move_axis", { node }, { from = -1, to = -2 }, "transpose")
  end
  local operands = table.pack(tensors.new(swapped(weights)), tensors.new(swapped(x)), options)
  local result = swapped(calls.op(trace, engines.ops.matmul, nil, operands))
  result.is_incidental = false
  return result
end
