-- How the index engine's templates call a kernel's stages. A stage's function computes a pixel: every element along its
-- `channel`, or one element. It gets `is_inside`, a constant that says that the stage's conditions hold.

local filter_taps = require("index.filters")
local host = require("host")
local new_formatter = require("index.formatter")
local stages = require("index.stages")
local steps = require("lib.steps")
local types = require("types")
local util = require("lib.util")

-- A CPU's compiler vectorises no loop that holds the driver's own conversions of f16.
local function convert_halves_by_hand(h)
  local decode, encode = h.decode, h.encode
  function h.decode(raw, type, lanes, quant)
    if type == types.f16 and lanes == 1 then
      return ("%s(%s)"):format(h.use("from_f16", "index/from_f16.cl", {}), raw)
    end
    return decode(raw, type, lanes, quant)
  end
  function h.encode(value, from, type, lanes, quant)
    if type == types.f16 and lanes == 1 and from ~= types.f64 then
      return ("%s(%s)"):format(h.use("to_f16", "index/to_f16.cl", {}), value)
    end
    return encode(value, from, type, lanes, quant)
  end
end

-- The output, the inputs and then the further outputs, as the kernel takes them.
local function describe_operands(h, program)
  local family = program.family
  local forms = util.joined({ family.outputs[1] }, family.inputs)
  local first_extra_output = #family.inputs - #family.outputs + 3
  h.outputs = {}
  for index, operand in ipairs(program.operands) do
    local is_output = index == 1 or index >= first_extra_output
    operand.form, operand.is_apart, operand.is_written = forms[index], true, is_output or forms[index].is_fault
    if is_output then
      table.insert(h.outputs, operand)
    end
  end
end

-- A line of a separable mean sums down the columns first. Single pixels must too, to get the same bits.
local function summed_as_a_line(stage)
  local function swapped(pair)
    return { pair[2], pair[1] }
  end
  local formula = stage.formula
  if not formula.factors then
    return stage
  end
  return util.merged(stage, { across = swapped(stage.across),
    formula = util.merged(formula, { across = swapped(formula.across), factors = swapped(formula.factors) }) })
end

return function(h, program)
  local is_fast = program.traits.is_fast
  local names, count, formatters = {}, 0, {}
  h.on_cpu, h.stages, h.util, h.filter_taps = program.on_cpu, stages, util, filter_taps
  h.local_bytes = program.profile.tile_bytes -- A task keeps less than this in local memory.
  h.takes_pixels = stages.takes_pixels
  h.offset_type = is_fast and "int" or "long"
  if program.on_cpu then
    convert_halves_by_hand(h)
  end

  require("index.helpers.combines")(h)
  require("index.helpers.lines")(h, program)
  require("index.helpers.runs")(h, program)

  function h.declare_scope()
    describe_operands(h, program)
    h.use("scope", "index/scope.cl", { operands = program.operands, family = program.family })
  end

  function h.literal(type, number)
    return steps.literal(type, host.scalar_bits(number, type.id))
  end

  -- A float as a stored element of an image, rounded to the nearest.
  function h.stored_pixel(value, type)
    local result = type == types.bool and type or type.compute
    value = h.to_result("(" .. value .. ")", types.f32, result, { round = "half-even" })
    return result == type and value or h.encode(value, result, type, 1)
  end

  -- The same, as the number that it then stands for.
  function h.as_pixel(value, type)
    return h.decode(h.stored_pixel(value, type), type, 1)
  end

  -- Unsigned integers wrap with no fault.
  function h.summing_type(type)
    return type.class == "float" and type.compute or types.integer(math.max(type.size, 4), false)
  end

  function h.as_index()
    return h.use("AS_INDEX", "index/as_index.cl", {})
  end

  function h.border_index(index, extent, mode)
    if math.type(mode) and mode <= 1 then
      return ("%s(%s, %s)"):format(h.use("nearest_index", "index/nearest_index.cl", {}), index, extent)
    end
    return ("%s(%s, %s, %s)"):format(h.use("border_index", "index/border_index.cl", {}), index, extent, mode)
  end

  function h.split_position(real, lanes)
    return h.use("split_" .. h.vector(real, lanes), "index/split_position.cl", { real = real, lanes = lanes })
  end

  -- Of a position with 32 bits of fraction.
  function h.fraction_of(position)
    return ("(int)((uint)%s >> 8) * 0x1p-24f"):format(position)
  end

  function h.declare_constants(formatter)
    h.include("index/constants.cl", { formatter = formatter })
  end

  function h.add_lets(formatter, level, by_channel)
    h.include("index/lets.cl", { formatter = formatter, level = level, by_channel = by_channel })
  end

  function h.apply_stage(stage, values)
    return h.apply_in_graph({ step = stage.step, operands = {},
      params = util.map(stage.params, function(param) return { literal = h.scalar(param) } end) }, 1, values)
  end

  function h.scalar(stage)
    return stage.text or h.apply_stage(stage, "")
  end

  -- Where an element lies. `form` is the operand's, and `at` lists an index for each axis.
  function h.place(name, form, at)
    local terms, dense = {}, 1
    for place = #form.extents, 1, -1 do
      local is_packed = is_fast and #form.extents - place < form.packed
      local stride = is_packed and dense or ("s->%s_stride%d"):format(name, place - 1)
      if not form.is_idle[place] then
        table.insert(terms, 1, stride == 1 and at[place] or ("%s * %s"):format(at[place], stride))
      end
      dense = is_packed and math.type(form.extents[place]) and dense * form.extents[place]
    end
    return ("s->%s[%s]"):format(name, #terms > 0 and table.concat(terms, " + ") or "0")
  end

  -- With no gather of bytes, a CPU does best to fetch a pixel as one word.
  function h.reads_words(input, operand)
    if not (program.on_cpu and is_fast and input.filter and operand.kind == "memory") then
      return false
    end
    local has_byte_pixels = input.type.size == 1 and operand.packed >= 2 and operand.channel == #operand.extents
    return has_byte_pixels and operand.extents[operand.channel] >= 3 and not (input.interpolated or {})[operand.channel]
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

  function h.name_of(stage)
    if not names[stage] then
      count = count + 1
      names[stage] = stage.kind .. count
    end
    return names[stage]
  end

  function h.formatter_of(stage)
    if stage.formula and not formatters[stage] then
      local real = program.family.needs_f64 and types.f64 or types.f32
      formatters[stage] = new_formatter(h, program.on_cpu and summed_as_a_line(stage) or stage, h.name_of(stage), real)
    end
    return formatters[stage]
  end

  local function function_of(stage, is_batched)
    local formatter = h.formatter_of(stage)
    local name = h.name_of(stage) .. (is_batched and "_batched" or "")
    return h.use(name, ("index/%s.cl"):format(stage.kind),
      { stage = formatter and formatter.stage or stage, formatter = formatter, is_batched = is_batched or false })
  end

  local function unordered(stage, at)
    return stage.operands[1], stages.unordered(stage, at)
  end

  -- A statement that fills the arrays `targets`.
  function h.compute(stage, at, is_inside, targets)
    if stage.kind == "order" then
      local operand, before = unordered(stage, at)
      return h.compute(operand, before, is_inside, targets)
    end
    local function call(name)
      return ("%s(%s)"):format(name, h.commas("s", is_inside, h.outer(stage, at), targets))
    end
    if is_inside == "false" or (stage ~= h.lined and stage ~= h.batched) then
      return call(function_of(stage))
    end
    local quick
    if stage == h.batched then
      quick = call(function_of(stage, true))
    else
      quick = call(h.use("from_line", "index/from_line.cl", { stage = stage }))
    end
    if is_inside == "true" then
      return quick
    end
    return ("%s ? %s : %s"):format(is_inside, quick, call(function_of(stage)))
  end

  -- One stored element.
  function h.element(stage, at)
    if stage.kind == "order" then
      return h.element(unordered(stage, at))
    elseif stage.kind == "count" then
      return ("(%s)(%s)"):format(stage.type.storage, at[stage.place])
    elseif stage.kind == "memory" then
      return h.place(stage.name, stage, at)
    end
    local name = h.use(function_of(stage) .. "_element", "index/element.cl", { stage = stage })
    return ("%s(%s)"):format(name, h.commas("s", table.concat(at, ", ")))
  end

  -- The condition under which a pixel needs no checks. Along a row it holds for one stretch.
  function h.inside(stage, at)
    if stage.kind == "order" then
      return h.inside(unordered(stage, at))
    elseif stage == h.lined then
      return "true"
    end
    local name = h.use(function_of(stage) .. "_is_inside", "index/inside.cl",
      { stage = stage, formatter = formatters[stage] or false })
    return ("%s(%s)"):format(name, h.commas("s", h.outer(stage, at)))
  end
end
