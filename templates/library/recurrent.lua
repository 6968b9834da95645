-- recurrent: the steps of an LSTM, a GRU or a plain RNN, inside one kernel. A task takes one row in one direction.

local shapes = require("lib.shapes")
local types = require("types")
local util = require("lib.util")

-- Past it, the weights outgrow what one core reads quickly at each step, and the sums outgrow local memory.
local MOST_HIDDEN = 512

-- `further` names the input that follows the first state.
local CELLS = {
  lstm = { gates = 4, states = 2, further = "memory" },
  gru = { gates = 3, states = 1 },
  linear_gru = { gates = 3, states = 1, further = "bias" },
  tanh = { gates = 1, states = 1 },
  relu = { gates = 1, states = 1 },
}

local recurrent = {
  types = { types.f32 }, inputs = { "terms", "weights", "state", "memory or bias", "lengths" },
  outputs = { "states", "last" }, only_in_pipelines = true, fast_extent = MOST_HIDDEN,
  options = {
    { name = "cell", kind = "word", words = util.sorted_keys(CELLS), is_static = true },
    { name = "reverse", kind = "flag", usual = false },
    { name = "quantises", kind = "flag", usual = false, is_static = true },
  },
}

function recurrent.others()
  local f32, i32 = types.f32, types.i32
  return { { f32, f32 }, { f32, f32, f32 }, { f32, f32, i32 }, { f32, f32, f32, i32 } }
end

local function operand(kit, label, node, ...)
  kit:require_shape(node, label, { ... })
  return { label, node, ... }
end

local function row_major(kit, node)
  if node.kind == "constant" then
    return node
  end
  local copy = kit:op("copy", node)
  copy.layout = nil
  return copy
end

function recurrent.body(kit, options, terms, weights, state, ...)
  local cell, further = CELLS[options.cell], { ... }
  local steps, rows = kit:axes(terms, 4, "terms [steps, rows, directions, gates * hidden]")
  local directions, hidden = kit:axes(weights, 3, "weights [directions, hidden, gates * hidden]")
  if not math.type(hidden) or hidden < 1 or hidden > MOST_HIDDEN or directions ~= 1 and directions ~= 2 then
    shapes.fail("it takes 1 or 2 directions, and a fixed hidden size from 1 to %d", MOST_HIDDEN)
  end
  local inputs = { operand(kit, "terms", terms, steps, rows, directions, cell.gates * hidden),
    operand(kit, "weights", row_major(kit, weights), directions, hidden, cell.gates * hidden),
    operand(kit, "state", state, directions, rows, hidden) }
  if cell.further == "memory" then
    table.insert(inputs, operand(kit, "memory", table.remove(further, 1), directions, rows, hidden))
  elseif cell.further == "bias" then
    table.insert(inputs, operand(kit, "bias", table.remove(further, 1), directions, hidden))
  end
  if further[1] and further[1].type ~= types.i32 then
    shapes.fail("its lengths must be i32")
  elseif further[1] then
    table.insert(inputs, operand(kit, "lengths", further[1], rows))
  end
  return kit:task({ template = "library/recurrent.cl", inputs = inputs,
    settings = { cell = options.cell, hidden = hidden, gates = cell.gates, quantises = options.quantises },
    loops = { { "direction", directions }, { "row", rows } }, with = { steps = steps, reverse = options.reverse },
    across = { steps, cell.gates * hidden * hidden },
    outputs = { { "states", types.f32, steps, directions, rows, hidden },
      { "last", types.f32, cell.states, directions, rows, hidden } } })
end

return { recurrent = recurrent }
