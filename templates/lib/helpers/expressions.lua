-- Formats users' expressions, and converts their values.

local expression = require("lib.expression")
local types = require("types")

local ROUNDINGS = { ["half-even"] = "rint", ["half-away"] = "round", down = "floor", up = "ceil" }
local IS_ROUNDING = { rint = true, round = true, floor = true, ceil = true, trunc = true }

-- `rows` are the elementwise ops, some of which an expression may call.
return function(h, program, rows)
  -- `text` is the expression that calls it.
  local function rounding_function(name, real, text)
    local has_f64 = real == types.f64 or text:find("double") ~= nil
    if not program.on_cpu then
      return name
    end
    return h.use((has_f64 and "wide_inline_" or "inline_") .. name, "lib/steps/rounding.cl",
      { original = name, has_f64 = has_f64 })
  end

  -- What Kiln's own kernels call in place of fma. The type is f32 by default.
  function h.fast_fma(lanes, type)
    return h.use((type == types.f64 and "wide_" or "") .. "multiply_add_x" .. lanes, "lib/multiply_add.cl",
      { V = h.vector(type or types.f32, lanes) })
  end

  -- `real` is the float type that Kiln's own functions compute in. `replace` is as for expression.rewrite, and gives
  -- each of the user's names a mark, since it may also be a macro or a type of OpenCL C.
  function h.format_expression(text, real, replace)
    return expression.rewrite(text, function(name, arguments)
      local new, is_whole = replace(name, arguments)
      if new or not arguments then
        return new, is_whole
      elseif IS_ROUNDING[name] then
        return rounding_function(name, real, text)
      elseif name == "tanh" then
        return h.use("saturating_tanh", "lib/steps/tanh.cl",
          { has_f64 = real == types.f64 or text:find("double") ~= nil })
      elseif rows[name] and rows[name].f32 and real == types.f32 then
        return h.use(name .. "_of_float", rows[name].f32, { lanes = 1, op = name })
      elseif rows[name] and rows[name].callable then
        return h.use(("%s_%s"):format(name, real.storage), "lib/steps/callable.cl", { row = rows[name], real = real })
      end
      return nil
    end)
  end

  local function rounded(value, real, result, rounding)
    if rounding == "half-even" and result.size < 4 and real == types.f32 then
      return ("%s(%s)"):format(h.use("round_for_narrow_type", "lib/round_narrow.cl", {}), value)
    elseif rounding == "half-up" then
      return ("%s(%s)"):format(h.use("round_half_up_" .. real.storage, "lib/round_half_up.cl", { real = real }), value)
    elseif ROUNDINGS[rounding] then
      return ("%s(%s)"):format(rounding_function(ROUNDINGS[rounding], real, ""), value)
    end
    return value
  end

  -- A scalar in parentheses as the computing type `result`. Only the compiler knows the value's own type, so this has
  -- to suit any. `rules` may have a `round` and an `overflow`.
  function h.to_result(value, real, result, rules)
    if result == types.c64 then
      return ("as_ulong((float2)%s)"):format(value)
    elseif result == types.bool then
      return value .. " != 0"
    elseif result.class ~= "integer" then
      return value
    end
    local saturated = h.cast(rounded(("(%s)%s"):format(real.storage, value), real, result, rules.round), real, result,
      1)
    local whole = (rules.overflow == "saturate" and "convert_%s_sat(+%s)" or "(%s)%s"):format(result.storage, value)
    return ("IS_FLOAT%s ? %s : %s"):format(value, saturated, whole)
  end
end
