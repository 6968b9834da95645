-- How the index engine's templates call a kernel's stages. A stage's function computes a pixel: every element along its
-- `channel`, or one element. It gets `is_inside`, a constant that says that the stage's conditions hold.

local host = require("host")
local new_spelling = require("index.spelling")
local stages = require("index.stages")
local steps = require("lib.steps")
local types = require("types")
local util = require("lib.util")

-- A CPU's compiler vectorises no loop that holds the driver's own conversions of f16.
local function convert_halves_by_hand(h)
  local decode, encode = h.decode, h.encode
  function h.decode(raw, type, lanes, quant)
    return type == types.f16 and lanes == 1 and ("%s(%s)"):format(h.use("from_f16", "index/from_f16.cl", {}), raw)
      or decode(raw, type, lanes, quant)
  end
  function h.encode(value, from, type, lanes, quant)
    return type == types.f16 and lanes == 1 and from ~= types.f64
      and ("%s(%s)"):format(h.use("to_f16", "index/to_f16.cl", {}), value) or encode(value, from, type, lanes, quant)
  end
end

-- The output, the inputs and then the further outputs, as the kernel takes them.
local function describe_operands(h, program)
  local family = program.family
  local forms, first_sibling = util.joined({ family.outputs[1] }, family.inputs), #family.inputs - #family.outputs + 3
  h.outputs = {}
  for index, operand in ipairs(program.operands) do
    operand.form, operand.is_apart, operand.is_written = forms[index], true, index == 1 or index >= first_sibling
    h.outputs[#h.outputs + 1] = operand.is_written and operand or nil
  end
end

return function(h, program)
  local is_fast = program.traits.is_fast
  local names, count, spellings = {}, 0, {}
  h.on_cpu, h.stages, h.util = program.on_cpu, stages, util
  h.offset_type = is_fast and "int" or "long"
  if program.on_cpu then
    convert_halves_by_hand(h)
  end

  function h.declare_scope()
    describe_operands(h, program)
    h.use("scope", "index/scope.cl", { operands = program.operands, family = program.family })
  end

  function h.literal(type, number)
    return steps.literal(type, host.scalar_bits(number, type.id))
  end

  -- Unsigned integers wrap with no fault.
  function h.summing_type(type)
    return type.class == "float" and type.compute or types.integer(math.max(type.size, 4), false)
  end

  function h.as_index()
    return h.use("AS_INDEX", "index/as_index.cl", {})
  end

  function h.border_index(index, extent, mode)
    return ("%s(%s, %s, %s)"):format(h.use("border_index", "index/border_index.cl", {}), index, extent, mode)
  end

  function h.apply_stage(stage, values)
    return h.apply_in_graph({ step = stage.step, scale = stage.scale, operands = {},
      params = util.map(stage.params, function(param) return { literal = h.scalar(param) } end) }, 1, values)
  end

  function h.scalar(stage)
    return stage.text or h.apply_stage(stage, table.concat(util.map(stage.operands, h.scalar), ", "))
  end

  -- Where an element lies. `form` is the operand's, and `at` lists an index for each axis.
  function h.place(name, form, at)
    local terms, dense = {}, 1
    for place = #form.extents, 1, -1 do
      local is_packed = is_fast and #form.extents - place < form.packed
      local stride = is_packed and dense or ("s->%s_strides[%d]"):format(name, place - 1)
      if not form.is_idle[place] then
        table.insert(terms, 1, stride == 1 and at[place] or ("%s * %s"):format(at[place], stride))
      end
      dense = is_packed and math.type(form.extents[place]) and dense * form.extents[place]
    end
    return ("s->%s[%s]"):format(name, #terms > 0 and table.concat(terms, " + ") or "0")
  end

  -- With no gather of bytes, a CPU does best to fetch a pixel as one word.
  function h.reads_words(input, operand)
    return program.on_cpu and is_fast and (input.filter or input.is_scattered) and operand.kind == "memory"
      and input.type.size == 1 and operand.packed >= 2 and operand.channel == #operand.extents
      and operand.extents[operand.channel] >= 3 and not (input.interpolated or {})[operand.channel] or false
  end

  function h.coordinates(stage)
    return util.map(stage.extents, function(_, place) return "i" .. place end)
  end

  function h.channels(stage)
    return stage.channel and stage.extents[stage.channel] or 1
  end

  -- The list without the channel's item, each in the pattern.
  function h.outer(stage, list, pattern)
    return table.concat(util.map(stages.loop_places(stage), function(place)
      return (pattern or "%s"):format(list[place])
    end), ", ")
  end

  -- Calls `body` with the index into a pixel.
  function h.each_channel(stage, coordinates, body)
    h.include("index/each_channel.cl", { stage = stage, coordinates = coordinates, body = body })
  end

  local function function_of(stage)
    if not names[stage] then
      count = count + 1
      names[stage] = stage.kind .. count
      spellings[stage] = stage.formula
        and new_spelling(h, stage, names[stage], program.family.needs_f64 and types.f64 or types.f32)
    end
    return h.use(names[stage], ("index/%s.cl"):format(stage.kind), { stage = stage, spelling = spellings[stage] })
  end

  local function unordered(stage, at)
    local before = {}
    for place, from in ipairs(stage.order) do
      before[from] = at[place]
    end
    return stage.operands[1], before
  end

  -- A statement that fills the arrays `targets`.
  function h.compute(stage, at, is_inside, targets)
    if stage.kind == "order" then
      local operand, before = unordered(stage, at)
      return h.compute(operand, before, is_inside, targets)
    end
    return ("%s(%s)"):format(function_of(stage), h.commas("s", is_inside, h.outer(stage, at), targets))
  end

  -- One stored element.
  function h.element(stage, at)
    if stage.kind == "order" then
      return h.element(unordered(stage, at))
    elseif stage.kind == "memory" or stage.kind == "scalar" then
      return stage.kind == "scalar" and h.scalar(stage) or h.place(stage.name, stage, at)
    end
    local name = h.use(function_of(stage) .. "_element", "index/element.cl", { stage = stage })
    return ("%s(%s)"):format(name, h.commas("s", table.concat(at, ", ")))
  end

  -- Whether a stage gets an operand a pixel at a time.
  function h.takes_pixels(stage, operand)
    return operand.kind ~= "memory" and operand.kind ~= "scalar" and operand.channel == stage.channel
  end

  -- The condition under which a pixel needs no checks. Along a row it holds for one stretch.
  function h.inside(stage, at)
    if stage.kind == "order" then
      return h.inside(unordered(stage, at))
    end
    local name = h.use(function_of(stage) .. "_is_inside", "index/inside.cl",
      { stage = stage, spelling = spellings[stage] or false })
    return ("%s(%s)"):format(name, h.commas("s", h.outer(stage, at)))
  end
end
