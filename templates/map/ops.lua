-- The elementwise ops, a row each.
--
--   inputs   names; a name alone has the signature's type T, and "bool name" is fixed
--   types    the classes that T may have
--   output   a fixed type; otherwise T. `converts` gives the classes of a freely chosen one
--   expr     OpenCL C that is valid for scalars and for vectors. $T is the operands' type
--   integer  replaces expr for integer types, and `integer_body` does so with a template
--   f32      the template of a function that replaces expr in f32
--   wraps    integers are computed unsigned, where overflow is defined
--   scalar   expr is valid only for scalars, like a user's, and is applied to each lane
--   params   run-time scalars, of T's computing type
--   costly   it is not worth computing again for each element that a broadcast gives it to
--   callable users' expressions may call it
--   body     a template in place of expr; `signatures` lists its mixed-type forms

local real = "integer float quantised"
local fractional = "float quantised"
local any = "bool integer float quantised"
local unary, binary = { "x" }, { "a", "b" }

local function comparison(operator)
  return { inputs = binary, types = any, output = "bool", expr = "a " .. operator .. " b" }
end

local function fn(expr)
  return { inputs = unary, types = fractional, expr = expr, costly = true }
end

local function activation(expr, f32)
  return { inputs = unary, types = fractional, expr = expr, f32 = f32, costly = true, callable = true }
end

local function of_scalars(inputs, types, expr)
  return { inputs = inputs, types = types, expr = expr, scalar = true, costly = true }
end

local function bitwise(inputs, expr)
  return { inputs = inputs, types = "integer", expr = expr }
end

local function logical(inputs, expr)
  return { inputs = inputs, types = "bool", expr = expr }
end

-- Division by 0, and of the least integer by -1, would stop a CPU.
local BY_MINUS_ONE = "b < 1 && b + 1 == 0"
local REMAINDER = ("(b == 0 || (%s) ? 0 : a %% b)"):format(BY_MINUS_ONE)
local IS_WIDE_SHIFT = "(ulong)b >= 8 * sizeof(a)"

local function remainder(expr, integer)
  return { inputs = binary, types = "integer float", expr = expr, integer = integer, scalar = true, costly = true }
end

return {
  mul = { inputs = binary, types = real .. " complex", body = "map/product.cl", takes_scale = true,
    signatures = { "u8,u8->i16", "u8,i16->i16", "i16,u8->i16", "qi16,qi16->i32" } },
  add = { inputs = binary, types = real, expr = "a + b", wraps = true },
  sub = { inputs = binary, types = real, expr = "a - b", wraps = true },
  squared_difference = { inputs = binary, types = real, expr = "(a - b) * (a - b)", wraps = true },
  div = { inputs = binary, types = fractional, expr = "a / b", costly = true },
  quotient = of_scalars(binary, "integer", ("b == 0 ? 0 : %s ? 0 - (ulong)a : a / b"):format(BY_MINUS_ONE)),
  fmod = remainder("fmod(a, b)", REMAINDER),
  mod = remainder("fmod(a, b) == 0 ? copysign(fmod(a, b), b) : fmod(a, b) + ((a < 0) != (b < 0) ? b : 0)",
    ("%s + (%s != 0 && (a < 0) != (b < 0) ? b : 0)"):format(REMAINDER, REMAINDER)),
  pow = { inputs = binary, types = real, expr = "pow(a, b)", integer_body = "map/integer_pow.cl", costly = true },
  minimum = { inputs = binary, types = real, expr = "a < b || a != a ? a : b", integer = "min(a, b)" },
  maximum = { inputs = binary, types = real, expr = "a > b || a != a ? a : b", integer = "max(a, b)" },

  equal = comparison("=="),
  not_equal = comparison("!="),
  less = comparison("<"),
  less_equal = comparison("<="),
  greater = comparison(">"),
  greater_equal = comparison(">="),
  is_nan = { inputs = unary, types = "float", output = "bool", expr = "x != x" },
  where = { inputs = { "bool condition", "a", "b" }, types = any, expr = "condition ? a : b", scalar = true },

  logical_not = logical(unary, "x ^ (uchar)1"),
  logical_and = logical(binary, "a & b"),
  logical_or = logical(binary, "a | b"),
  bitwise_not = bitwise(unary, "~x"),
  bitwise_and = bitwise(binary, "a & b"),
  bitwise_or = bitwise(binary, "a | b"),
  bitwise_xor = bitwise(binary, "a ^ b"),
  shift_left = of_scalars(binary, "integer", IS_WIDE_SHIFT .. " ? 0 : (ulong)a << b"),
  shift_right = of_scalars(binary, "integer", IS_WIDE_SHIFT .. " ? (a < 0 ? -1 : 0) : a >> b"),

  sign = { inputs = unary, types = "integer float", expr = "x > ($T)0 ? ($T)1 : x < ($T)0 ? ($T)-1 : x" },
  neg = { inputs = unary, types = real, expr = "-x", wraps = true },
  abs = { inputs = unary, types = real, expr = "fabs(x)", integer = "abs(x)" },
  sqrt = fn("sqrt(x)"),
  rsqrt = fn("1 / sqrt(x)"),
  -- libclc's exp flushes denormal results, so those are scaled down from e^(x + 20).
  exp = fn("exp(x < -87 ? x + 20 : x) * (x < -87 ? ($T)2.061153622438558e-9 : ($T)1)"),
  log = fn("log(x)"),
  expm1 = fn("expm1(x)"),
  log1p = fn("log1p(x)"),
  erf = fn("erf(x)"),
  sin = fn("sin(x)"),
  cos = fn("cos(x)"),
  tan = fn("tan(x)"),
  asin = fn("asin(x)"),
  acos = fn("acos(x)"),
  atan = fn("atan(x)"),
  sinh = fn("sinh(x)"),
  cosh = fn("cosh(x)"),
  asinh = fn("asinh(x)"),
  acosh = fn("acosh(x)"),
  atanh = fn("atanh(x)"),
  floor = fn("floor(x)"),
  ceil = fn("ceil(x)"),
  round = { inputs = unary, types = fractional, expr = "rint(x)", f32 = "lib/round_even.cl" },
  clamp = { inputs = unary, types = real,
    params = { { name = "min", default = -math.huge }, { name = "max", default = math.huge } },
    expr = "min != min || max != max ? min + max : x > max || (x == x && min > max) ? max : x < min ? min : x",
    integer = "x > max || min > max ? max : x < min ? min : x" },

  relu = { inputs = unary, types = real, expr = "x < ($T)0 ? ($T)0 : x", callable = true },
  leaky_relu = { inputs = unary, types = fractional, params = { { name = "alpha", default = 0.01 } },
    expr = "x < 0 ? alpha * x : x", callable = true },
  softplus = fn("(x > 0 ? x : ($T)0) + log1p(exp(-fabs(x)))"),
  sigmoid = activation("1 / (1 + exp(-x))", "map/logistic.cl"),
  -- Some drivers' tanh stops just short of 1.
  tanh = fn("fabs(x) > ($T)(sizeof(x) / vec_step(x) == 4 ? 9.02 : 19.1) ? copysign(($T)1, x) : tanh(x)"),
  -- These forms do not cancel for a negative x, and give 0 at -inf.
  gelu = activation("(x < -40 ? ($T)-40 : x) * ($T)0.5 * erfc(x * ($T)-0.70710678118654752)", "map/gelu.cl"),
  silu = activation("(x < -800 ? ($T)-800 : x) / (1 + exp(-x))", "map/logistic.cl"),
  hard_swish = activation("x > 3 ? x : x < -3 ? ($T)-0.0 : x * (x + 3) * ($T)0.16666666666666667"),

  cast = { inputs = unary, types = any, converts = any, expr = "x" },
  quantize = { inputs = unary, types = "float", converts = "quantised", output = "qu8", expr = "x" },
  dequantize = { inputs = unary, types = "quantised", converts = "float", output = "f32", expr = "x" },
}
