-- A step is an elementwise function that any engine's template can apply. It goes from stored values to a
-- stored value, so it rounds to its output type, and a chain of steps gives the bits that they give apart.
--
--   name         for the generated function
--   inputs       each has a `type`, and the `label` that an expression knows it by
--   params       the same, and maybe the bits of a `default`: scalars that are given at run time
--   output       a type
--   body         the template of the function's body, which takes `step`, `lanes` and `on_cpu`
--   takes_scale  it takes a kiln_scale too: the job's, or in a graph its link's
--   header       the runtime's header that its body needs

local types = require("types")
local util = require("lib.util")

local steps = {}

function steps.new(fields)
  return util.merged({ params = {} }, fields)
end

-- `expr` is valid for scalars and vectors of the type `operand`, which it calls $T. With `compares` it gives
-- a comparison's mask. `function_of` may name the template of a function of x that replaces it.
function steps.vector(fields)
  return steps.new(util.merged({ body = "lib/steps/vector.cl" }, fields))
end

-- `expr` is valid only for scalars, as a user's is. `convert(use, value)` may replace the usual conversion
-- of its value to the output, and `check(value)` may give a declaration that must compile.
function steps.scalar(fields)
  return steps.new(util.merged({ body = "lib/steps/scalar.cl" }, fields))
end

function steps.cast(from, to)
  return steps.vector({ name = "cast_to_" .. to.name, inputs = { { type = from, label = "x" } }, output = to,
    operand = from.compute, expr = "x", changes_nothing = from == to })
end

-- `second` takes the result of `first` as its first input. Its other inputs and its parameters follow first's.
function steps.chain(first, second)
  assert(first.output == second.inputs[1].type, "a chain's steps must agree on the type between them")
  assert(not first.output.quantised_as, "the value between a chain's steps cannot be quantised")
  return steps.new({
    name = first.name .. "_then_" .. second.name,
    body = "lib/steps/chain.cl",
    first = first,
    second = second,
    inputs = util.joined(first.inputs, { table.unpack(second.inputs, 2) }),
    params = util.joined(first.params, second.params),
    output = second.output,
    takes_scale = first.takes_scale or second.takes_scale,
  })
end

-- Steps that feed each other. A link has a `step`, its `operands` and `params`, and maybe a `scale`. Each operand has
-- a `type`, and is the graph's `input` or `param` of some number, an earlier `link`, or a `literal`. The last link
-- gives the result, unless the step is given another operand as its `result`.
function steps.graph(name, inputs, params, links, output)
  return steps.new({ name = name, body = "lib/steps/graph.cl", params = params, links = links, output = output,
    inputs = util.map(inputs, function(input) return { type = input.type } end) })
end

-- One graph after another, which may be nil. Both have the same parameters.
function steps.sequence(first, second)
  local function link(step, operand)
    return { step = step, operands = { util.merged(operand, step.inputs[1]) },
      params = util.map(step.params, function(param, index) return { param = index, type = param.type } end) }
  end
  return not second and first or steps.graph("sequence", first.inputs, first.params,
    { link(first, { input = 1 }), link(second, { link = 1 }) }, second.output)
end

-- A stored value as OpenCL C.
function steps.literal(type, bits)
  local value = type == types.f32 and string.unpack("<f", string.pack("<i8", bits))
  if value and value - value == 0 then
    return ("(%#.9gf)"):format(value)
  end
  local unsigned = types.integer(type.size, false)
  return ("as_%s((%s)0x%x%s)"):format(type.storage, unsigned.storage, bits & -1 >> 64 - 8 * type.size,
    type.size == 8 and "UL" or "U")
end

function steps.uses_f64(step)
  local found = step.output == types.f64
  for _, operand in ipairs(util.joined(step.inputs, step.params)) do
    found = found or operand.type == types.f64
  end
  for _, link in ipairs(step.links or {}) do
    found = found or steps.uses_f64(link.step)
  end
  if step.first then
    found = found or steps.uses_f64(step.first) or steps.uses_f64(step.second)
  end
  return found
end

-- The bits of a parameter's default, as a kernel takes them. Infinity means an end of the range.
function steps.default_bits(type, value)
  if type.class == "float" and type.size == 4 then
    return (string.unpack("<I4", string.pack("<f", value)))
  elseif type.class == "float" then
    return (string.unpack("<i8", string.pack("<d", value)))
  end
  local top = 1 << (type.size * 8 - 1)
  if value == math.huge then
    return type.signed and top - 1 or 2 * top - 1
  elseif value == -math.huge then
    return type.signed and top or 0
  end
  return value
end

return steps
