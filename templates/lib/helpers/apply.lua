-- Applies steps, which lib/steps.lua describes.

local util = require("lib.util")

-- Where a kernel, and a step's function, find what a step takes beside its inputs.
local IN_KERNEL = { input_quant = "in%d_info.quant", output_quant = "out_info.quant", scale = "job.scale" }
local IN_STEP = { input_quant = "in%d_quant", output_quant = "out_quant", scale = "scale" }

return function(h, program)
  local names, taken = {}, {}

  -- Two steps of a chain may have one name.
  function h.step_name(step)
    if not names[step] then
      taken[step.name] = (taken[step.name] or 0) + 1
      names[step] = step.name .. (taken[step.name] > 1 and "_" .. taken[step.name] or "")
    end
    return names[step]
  end

  -- Each has a `type` and a `name`. The step's inputs and parameters are numbered from after the given ones.
  local function extras(step, scope, inputs_before, params_before)
    local list = util.map(step.inputs, function(input, index)
      return input.type.quantised_as and { type = "kiln_quant", name = scope.input_quant:format(inputs_before + index) }
    end)
    if step.output.quantised_as then
      table.insert(list, { type = "kiln_quant", name = scope.output_quant })
    end
    for index, param in ipairs(step.params) do
      list[#list + 1] = { type = param.type.storage, name = "param" .. params_before + index }
    end
    if step.takes_scale then
      table.insert(list, { type = "kiln_scale", name = scope.scale })
    end
    return list
  end

  local function call(step, lanes, values, arguments)
    if step.changes_nothing then
      return values
    elseif step.header then
      h.header(step.header)
    end
    local name = h.use(("apply_%s_x%d"):format(h.step_name(step), lanes), "lib/steps/function.cl",
      { step = step, lanes = lanes, extras = extras(step, IN_STEP, 0, 0), on_cpu = program.on_cpu })
    return ("%s(%s)"):format(name, h.commas(values, util.names(arguments)))
  end

  -- The step's result for `values`, which lists a stored vector for each of its inputs.
  function h.apply(step, lanes, values)
    return call(step, lanes, values, extras(step, IN_KERNEL, 0, 0))
  end

  -- The same inside a chain's function, for a step that comes after some of the chain's inputs and parameters.
  function h.apply_link(step, lanes, values, inputs_before, params_before)
    return call(step, lanes, values, extras(step, IN_STEP, inputs_before, params_before))
  end

  -- The same inside a graph's function. Only its own inputs and its result can be quantised.
  function h.apply_in_graph(link, lanes, values)
    local arguments = util.map(link.operands, function(operand)
      return operand.type.quantised_as and IN_STEP.input_quant:format(operand.input)
    end)
    if link.step.output.quantised_as then
      table.insert(arguments, IN_STEP.output_quant)
    end
    for _, param in ipairs(link.params) do
      if param.literal then
        table.insert(arguments, param.literal)
      elseif param.link then
        table.insert(arguments, h.lane("step" .. param.link, 0, lanes))
      else
        table.insert(arguments, "param" .. param.param)
      end
    end
    arguments[#arguments + 1] = link.scale
    return call(link.step, lanes, values, util.map(arguments, function(name) return { name = name } end))
  end

  -- The kernel's parameters, for a function that applies a step: to declare, and to pass.
  function h.param_list(declares)
    return table.concat(util.map(program.family.params, function(param, index)
      return ("%sparam%d"):format(declares and "const " .. param.type.storage .. " " or "", index)
    end), ", ")
  end
end
