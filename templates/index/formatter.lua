-- Formats a formula stage's expressions, and gathers the `conditions` under which its reads need no checks.

local expression = require("lib.expression")
local new_linear = require("index.linear")
local types = require("types")
local util = require("lib.util")

local Formatter = {}
Formatter.__index = Formatter

-- The deepest loop of `across` that a text depends on, and whether it depends on the channel.
function Formatter:reach(text)
  local reach = { level = 0 }
  for _, name in ipairs(expression.names(text)) do
    local other = self.reaches[name] or reach
    reach = { level = math.max(reach.level, other.level), by_channel = reach.by_channel or other.by_channel }
  end
  return reach
end

-- How many totals a term has in a pixel.
function Formatter:slots(term)
  return self.reaches[term.label].by_channel and self.h.channels(self.stage) or 1
end

function Formatter:require(condition)
  self.conditions[#self.conditions + 1] = not util.find(self.conditions, condition) and condition or nil
end

-- The function of the conditions gets the outer coordinates. The others go to their ends.
function Formatter:require_within(text, extent)
  for _, name in ipairs(expression.names(text)) do
    local last = self.last_of[name]
    for _, corner in ipairs(last and { "0L", last } or {}) do
      self:require_within(expression.rewrite(text, function(word) return word == name and corner or nil end),
        extent)
    end
    if last then
      return
    end
  end
  self:require(("(ulong)(%s) < %s"):format(expression.rewrite(text, function(name)
    if self.extent_of[name] then
      return "(long)" .. name .. "_"
    end
    return self.is_named[name] and name .. "_" or nil
  end):gsub("%$(%d+)", function(index)
    return self.stage.across[index - #self.formula.over]
  end), extent))
end

-- "always" if the index is in range by its form, and "inside" if the conditions see to that.
function Formatter:sureness(text, extent)
  if self.extent_of[text] == extent or math.type(extent) and text:find("^%d+$") and tonumber(text) < extent then
    return "always"
  end
  local linear = self.linear(text)
  if linear then
    self:require_within(linear.text, extent)
  end
  return linear and "inside"
end

function Formatter:value(given)
  local named = self.stage.named[given]
  if type(named) == "table" then
    return self.h.scalar(named)
  end
  return named or given
end

-- What lies outside an input whose border is a constant.
function Formatter:fill(input)
  local h, type, value = self.h, input.type, input.border.value
  return ("(%s)(%s)"):format(type.compute.storage,
    math.type(value) and h.decode(h.literal(type, value), type, 1) or h.as_pixel(self:value(value), type))
end

-- Conversions are slow on a GPU, so a source that `is_in_range` of its integer type hands over whole floats.
local function as_floats(operand)
  local formula = operand.formula
  return formula and formula.is_in_range and util.merged(operand, { type = types.f32, formula = util.merged(formula,
    { outputs = { util.merged(formula.outputs[1], { type = types.f32 }) } }) })
end

function Formatter:reader(input, operand)
  local h = self.h
  local by_words, floats = h.reads_words(input, operand), as_floats(operand)
  if by_words then
    self:require(operand.extents[#operand.extents - 1] .. " >= 2")
  end
  return h.use(("%s_read_%s"):format(self.name, input.label), "index/read.cl",
    { operand = floats or operand, type = floats and floats.type or input.type, mode = self:value(input.border.mode),
      fill = self:fill(input), by_words = by_words })
end

-- An input that is never read out of range needs no function, and its elements have addresses.
function Formatter:read_trusted(input, operand, arguments)
  return self.h.decode(self.h.element(operand, util.map(arguments, function(index)
    return "(" .. self:text(index) .. ")"
  end)), input.type, 1)
end

function Formatter:read(input, operand, arguments)
  local masks, indices, is_checked = { always = 0, inside = 0 }, {}, false
  for place, text in ipairs(arguments) do
    local extent, is_position = operand.extents[place], input.filter and input.interpolated[place]
    local sureness = not is_position and self:sureness(text, extent)
    local conversion = ""
    if sureness then
      conversion = "(int)"
    elseif not is_position then
      conversion = self.h.as_index()
    end
    indices[place] = ("%s(%s)"):format(conversion, self:text(text))
    masks[sureness or "never"] = (masks[sureness or "never"] or 0) | 1 << place - 1
    is_checked = is_checked or not sureness
    if not sureness and not (math.type(extent) and extent > 0) then
      self:require(extent .. " > 0")
    end
  end
  if is_checked and not math.type(self:value(input.border.mode)) then
    self:require(self:value(input.border.mode) .. " <= 1")
  end
  local name = self:reader(input, operand)
  if input.filter then
    local real = input.type == types.f64 and types.f64 or types.f32
    name = self.h.use(name .. "_" .. input.filter, "index/sample.cl",
      { input = input, read = name, real = real, cubic_a = self:value(input.cubic_a or "-0.75f") })
  end
  local sure = masks.always
  if masks.inside ~= 0 then
    sure = ("is_inside ? %d : %d"):format(masks.always | masks.inside, masks.always)
  end
  return ("%s(%s)"):format(name, self.h.commas("s, is_inside", sure, table.concat(indices, ", ")))
end

-- `lanes` is that of its names' values, by default 1.
function Formatter:text(text, lanes)
  return self.h.format_expression(text, self.real, function(name, arguments)
    local place = self.input_place[name]
    if place then
      local input = self.formula.inputs[place]
      local read = input.is_trusted and self.read_trusted or self.read
      return read(self, input, self.stage.operands[place], arguments), true
    elseif name == "fast_fma" and arguments then
      return self.h.fast_fma(lanes or 1)
    end
    return self.is_named[name] and name .. "_" or nil
  end)
end

-- Each has the `storage`, `label` and `value` of a size or a parameter.
function Formatter:constants()
  return util.joined(util.map(self.formula.sizes, function(label)
    local is_long = util.find(self.formula.long or {}, label)
    return { storage = is_long and "long" or "int", label = label, value = self:value(label) }
  end), util.map(self.formula.params, function(param)
    return { storage = param.type.storage, label = param.label, value = self:value(param.label) }
  end))
end

return function(h, stage, name, real)
  local formula = stage.formula
  local self = setmetatable({ h = h, stage = stage, name = name, formula = formula, real = real, conditions = {},
    linear = new_linear(formula), is_named = util.set(formula.sizes), input_place = {}, extent_of = {}, last_of = {},
    reaches = {} }, Formatter)
  for place, input in ipairs(formula.inputs) do
    self.input_place[input.label] = place
  end
  for index, axis in ipairs(util.joined(formula.over, formula.across)) do
    local level = math.max(index - #formula.over, 0)
    local extent = stage.extents[index] or stage.across[level]
    self.is_named[axis.label], self.extent_of[axis.label] = true, extent
    self.reaches[axis.label] = { level = level, by_channel = index == stage.channel }
    if level > 0 or index == stage.channel then
      self.last_of[axis.label] = ("(%s - 1L)"):format(math.type(extent) and extent or "$" .. index)
    end
  end
  for _, each in ipairs(util.joined(util.joined(formula.params, formula.lets), formula.terms)) do
    self.is_named[each.label], self.reaches[each.label] = true, each.expr and self:reach(each.expr)
  end
  return self
end
