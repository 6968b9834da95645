-- Joins each engine's two halves: its folder in templates/, and its rules and strategies in the runtime.
--
-- templates/NAME/engine.lua returns:
--
--   ops         the built-in ops, by name
--   inner_ops   those that only the generator makes
--   strategies  a row for each of the runtime's strategies, by name
--   own         if users may declare ops with NAME "name" { ... }: their `rules`, their further `fields`, and
--               `declare(entry, declared)`, which returns the `family` and may add to the `op` and its `text`
--   noun        what messages call one of its ops, if a manifest lists them in `ops`
--   specialise  may turn a family into the one for a kind of device
--
-- The templates of a folder may also use the names that its helpers.lua adds.
--
-- An op has:
--
--   rules          the name of its kiln_op_rules
--   accepts        the types that a manifest may ask for
--   input_count    and any other field of kiln_op_record; `outputs` stands for output_mask
--   signatures     function(op, inputs, output): those that one item of `types` brings, or nil
--   keeps_type     it takes one of `accepts` and gives the same type, so `signatures` need not check
--   fields         what its entry may have beside the usual, for `kernel_filter(entry)` to read
--
-- In a pipeline, an op of either kind may also have:
--
--   shape           function(shapes, options): its result's shape, as lib/shapes.lua has them
--   is_elementwise  its family's step is all that it does. It may be `is_costly`, and have a `scale_of` its options
--   fast_extent     the longest last axis that its fast kernels take, if that is limited
--   is_useful       function(kernel, node): whether a node can ever launch that kernel
--   as_view         function(shape, options): the view that does the same, if a map would read that well
--   layout          function(node): the order in memory that suits its result, as graph/layout.lua has it
--   input_layout    function(index, shape, options, type): the same for an input
--   needs_layout    function(node): whether its fast kernels can write only its `layout`
--   most_inputs     if it has optional ones, which are zero points
--   for_few_rows    function(node): how fusion/few_rows.lua can compute it for a few rows, or nil
--   has_f16_arithmetic  its fused family `allows_f16` in a pipeline that has `f16_arithmetic`, if it takes f16
--   needs_f32_sums  function(node): whether a node is an exception to that
--   built_options   rows of options that the runtime lacks, since its fused kernels hold them
--   fusion          how it takes steps before and after it:
--     family          function(signature, parts): a fused family. `parts` has its `name`, the graph steps `load` and
--                     maybe `store`, the `output` type and the node's `options`
--     most_inputs     that `load` may have. With `takes_quantised` they may be quantised
--     keeps_inputs    it has no `load`, but its `store` may read further tensors. `parts` then has the types of all its
--                     `inputs`, their `shapes`, the kernel's `params`, and a step for each of the op's `own_params`
--     channels_to_load  function(node): with `keeps_inputs`, the place of its first input's channels if it can have
--                     a `load` after all. That reads `loaded_count` more tensors, and takes the op's `loading_rules`
--     own_step        function(signature): a step of its own that `load` must end with
--     finishes_with_params  its `store` may read parameters
--     takes_epilogue  function(node): whether it can have a `store`
--     key, options    functions of `parts`: what the kernels hold of the options, and the options that are left
--     is_specialised  function(node): whether it needs a fused family even with no step to take
--
-- A strategy's row has these fields. Any may stand in its `cpu` or `gpu` table instead, for that algorithm.
--
--   job       the runtime's header that holds its job struct
--   template  the kernel's template
--   replaces  the short name of a retired strategy, which stored manifests and tuning tables may still use
--   scalar    it takes one element at a time
--   variants  a kernel for each of these numbers
--   fits      function(family): whether the family can use it
--   suits     function(family, profile, variant): whether a profile gets the kernel
--   traits    function(family, profile, variant): what its template takes. The kernel's record gets the lanes, run,
--             unroll, tile and group among them, or else the profile's. A table `record` gives it numbers that the
--             template knows by other names. `most_registers` limits those of a work-item, where ptxas assembles it
--   features  those of features.lua that a profile must grant
--   costs     those of the profile that its planner reads
--   tunes     the profile's parameters that `kiln tune` varies; `adjust(parameters, tuned)` may correct a candidate
--   trials    function(elements): what the tuner times. A trial has a `shape` for its inputs, and maybe a `second`
--             for those after the first, `options`, the `op` to use and the kernel's `variant`

local host = require("host")
local util = require("lib.util")

local engines = { list = {}, ops = {}, strategies = {}, retired = {} }

local function mask(list)
  local bits = 0
  for _, type in ipairs(list) do
    bits = bits | 1 << type.id
  end
  return bits
end

local function add_strategies(engine, planned)
  for name, row in pairs(engine.strategies) do
    assert(planned[name], ("templates/%s has the strategy %s, which the runtime lacks"):format(engine.name, name))
    local strategy = util.merged(row, { name = name, short = name:match("%.(.*)"), engine = engine })
    for _, kind in ipairs({ "cpu", "gpu" }) do
      strategy[kind] = util.merged(row, row[kind] or {}, planned[name][kind])
    end
    strategy.always = strategy.gpu.always
    engines.strategies[name] = strategy
    if row.replaces then
      engines.retired[engine.name .. "." .. row.replaces] = true
    end
  end
  for name in pairs(planned) do
    assert(engine.strategies[name], ("templates/%s lacks the runtime's strategy %s"):format(engine.name, name))
  end
end

for _, runtime in ipairs(host.engines()) do
  local engine = util.merged(require(runtime.name .. ".engine"), { name = runtime.name, rules = runtime.rules })
  add_strategies(engine, runtime.strategies)
  for name, op in pairs(engine.ops) do
    local rules = assert(engine.rules[op.rules], ("the runtime has no rules named %s"):format(op.rules))
    op.name, op.engine, op.listed_by = name, rules.number, rules.listed_by
    op.is_built_in, op.loading_engine = true, op.loading_rules and engine.rules[op.loading_rules].number
    op.type_mask, op.output_mask = mask(op.accepts), mask(op.outputs or {})
    engines.ops[name] = op
  end
  for name, op in pairs(engine.inner_ops or {}) do
    op.name, op.engine, op.is_built_in = name, engine.rules[op.rules].number, true
  end
  engines.list[#engines.list + 1] = engine
end

-- The signatures that asking a built-in op for these types brings, or nil. `output` may be nil.
function engines.signatures(op, inputs, output)
  local is_kept = #inputs == 1 and util.find(op.accepts, inputs[1]) and (output or inputs[1]) == inputs[1]
  if op.keeps_type and not is_kept then
    return nil
  end
  return op:signatures(inputs, output) or nil
end

local found = {}

-- The one of them that has exactly these types. It knows the others as its `alternatives`.
function engines.signature(op, inputs, output)
  local key = ("%s %s %s"):format(op.name, util.names(inputs), output and output.name)
  if found[key] then
    return found[key]
  end
  local all = engines.signatures(op, inputs, output)
  for _, signature in ipairs(all or {}) do
    local has_output = signature.output == output or (output == nil and signature.default)
    if has_output and util.names(signature.inputs) == util.names(inputs) then
      found[key], signature.alternatives = signature, all
    end
  end
  return found[key]
end

-- The rows of an op's options. Each has a `name` and a `kind`, and maybe `words` and a `usual` value.
function engines.options_of(op)
  if not op.option_rows then
    op.option_rows = util.joined(host.options_of(op.engine, op.scaled, op.input_count), op.built_options or {})
  end
  return op.option_rows
end

-- The half of a strategy's row that a profile's parameters choose.
function engines.algorithm(strategy, profile)
  return engines.strategies[strategy][profile.on_cpu and "cpu" or "gpu"]
end

-- Whether a profile gets a kernel that the manifest asks for.
function engines.suits(kernel, profile)
  local algorithm = engines.algorithm(kernel.strategy, profile)
  if not algorithm.revision then
    return false
  end
  for _, feature in ipairs(algorithm.features or {}) do
    if not profile.features[feature] then
      return false
    end
  end
  return not algorithm.suits or algorithm.suits(kernel.family, profile, kernel.variant)
end

return engines
