-- A family is one op on one set of types: what a template is specialised on. It has a kernel for each
-- strategy that the manifest asks for.
--
--   name        begins its kernels' names
--   strategies  those that it gets unless a manifest chooses
--   shared      those that a manifest may name, if other ops of the family get more
--   step        what a kernel applies to the elements that it loads; its inputs and parameters are the kernel's
--   output      the type that its kernels write, or nil if that is chosen at run time
--   epilogue    a step that its kernels apply before they store, with the same parameters
--   finish      the family of a second pass, whose partial results have `partial_bytes` each

local steps = require("lib.steps")
local types = require("types")
local util = require("lib.util")

local family = {}

function family.new(fields)
  local result = util.merged(fields)
  result.inputs, result.params = fields.step.inputs, (fields.epilogue or fields.step).params
  result.needs_f64 = fields.needs_f64 or fields.output == types.f64 or steps.uses_f64(fields.step)
  if fields.epilogue and steps.uses_f64(fields.epilogue) then
    result.needs_f64 = true
  end
  return result
end

-- The lanes that give the widest operand vectors of the profile's size. Inputs from number `wide_from` on may
-- be two vectors wide, which suits those that are mostly broadcast scalars.
function family.lanes(of, profile, wide_from)
  local size = of.output and of.output.size or 1
  for index, input in ipairs(of.inputs) do
    local vectors = index >= (wide_from or math.huge) and 2 or 1
    size = math.max(size, input.type.size // vectors)
  end
  return math.max(2, math.min(profile.max_lanes, profile.vector_bytes // size))
end

-- Both the pipeline and the profile must ask for it.
function family.multiplies_in_f16(of, profile)
  return of.allows_f16 and profile.features.f16 or false
end

-- The signatures of an op that only copies bits. All types of one size share its family.
function family.by_size(op, type, shared)
  local same_size = util.filter(types.all, function(each) return each.size == type.size end)
  return util.map(same_size, function(each)
    local inputs = op.input_count == 0 and {} or { each }
    return { inputs = inputs, output = each, default = true, family = shared, text = each.name, hides_params = true }
  end)
end

return family
