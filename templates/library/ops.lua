-- The library: built-in ops that are made of the index engine's nodes. A pipeline that calls one gets its nodes, and a
-- manifest that lists one gets a pipeline for each of its forms. An op has:
--
--   help       for Python
--   types      those of its first input, and `others(type)`: the usual lists of the further inputs' types
--   also       function(types): whether it takes those too, when they are named
--   inputs     their names
--   outputs    their names, when it is called directly
--   options    rows with a `name`, a `kind`, `help`, and maybe a `usual` value
--   pipeline_options  further rows, which a direct call lacks
--   only_in_pipelines  a manifest cannot list it
--   params     function(type): its parameters, each with a `label`, `help`, a `usual` value, and a `type` unless f32
--   forms      function(static options, input count): lists of inputs with their axes, the most particular first. One
--              may be for some number of `channels`, or for an `axis` and the `other_axis` that means the same
--   body       function(kit, options, inputs...): makes the nodes, with gen/lua/indexed/kit.lua
--   standalone replaces it when the op is called directly
--   has_channels  a manifest may fix its `channels`
--   list_type  the type of an input that is given as a list of numbers, unless f32
--   converts   a pipeline may choose its `output` type
--
-- The body gets a word as its index and a flag as 0 or 1, which may be sizes that only a plan knows. If the row
-- `is_static`, it gets the word or a boolean. An "axis" is always a whole number, and a "number" any plain one.
-- A "pair" is two sizes, and "factors" are
-- two fractions. Those, and a "size" that `is_optional`, come as lists that have an `is_given` of 0 or 1.

local util = require("lib.util")

local Op = {}
Op.__index = Op

function Op:usual_signatures(type)
  if not util.find(self.types, type) then
    return {}
  elseif not self.others then
    return { { type } }
  end
  return util.map(self.others(type), function(others) return util.joined({ type }, others) end)
end

function Op:params_for(type)
  if self.params then
    return self.params(type)
  end
  return {}
end

function Op:takes(types)
  local found = util.find(self.types, types[1]) and self.also and self.also(types)
  for _, signature in ipairs(self:usual_signatures(types[1])) do
    found = found or util.names(signature) == util.names(types)
  end
  return found
end

local ops = {}
for _, file in ipairs({ "resize", "warp", "filter", "yuv", "histogram", "gather", "scan", "ranking", "quantised",
  "decoding", "scatter", "recurrent", "features", "random" }) do
  for name, op in pairs(require("library." .. file)) do
    ops[name] = setmetatable(op, Op)
    local signatures = op:usual_signatures(op.types[1])
    op.name, op.least_inputs, op.most_inputs = name, #signatures[1], #signatures[#signatures]
    op.input_names = table.concat(op.inputs, ", ")
    op.type_names = util.names(op.types) .. (op.most_inputs > 1 and ", as in " .. table.concat(util.map(signatures,
      function(signature) return util.names(signature, ",") end), " or ") or "")
  end
end
return ops
