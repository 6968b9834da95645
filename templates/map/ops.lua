-- The elementwise ops, a row each.
--
--   inputs   names; a name alone has the signature's type T, and "bool name" is fixed
--   types    the classes that T may have
--   output   a fixed type; otherwise T. `converts` gives the classes of a freely chosen one
--   expr     OpenCL C that is valid for scalars and for vectors. $T is the operands' type
--   integer  replaces expr for integer types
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

return {
  mul = { inputs = binary, types = real .. " complex", body = "map/product.cl", scaled = true,
    signatures = { "u8,u8->i16", "u8,i16->i16", "i16,u8->i16", "qi16,qi16->i32" } },
  add = { inputs = binary, types = real, expr = "a + b", wraps = true },
  sub = { inputs = binary, types = real, expr = "a - b", wraps = true },
  squared_difference = { inputs = binary, types = real, expr = "(a - b) * (a - b)", wraps = true },
  div = { inputs = binary, types = fractional, expr = "a / b", costly = true },
  pow = { inputs = binary, types = fractional, expr = "pow(a, b)", costly = true },
  minimum = { inputs = binary, types = real, expr = "a < b || a != a ? a : b", integer = "min(a, b)" },
  maximum = { inputs = binary, types = real, expr = "a > b || a != a ? a : b", integer = "max(a, b)" },

  equal = comparison("=="),
  not_equal = comparison("!="),
  less = comparison("<"),
  less_equal = comparison("<="),
  greater = comparison(">"),
  greater_equal = comparison(">="),
  where = { inputs = { "bool condition", "a", "b" }, types = any, expr = "condition ? a : b", scalar = true },

  neg = { inputs = unary, types = real, expr = "-x", wraps = true },
  abs = { inputs = unary, types = real, expr = "fabs(x)", integer = "abs(x)" },
  sqrt = fn("sqrt(x)"),
  rsqrt = fn("1 / sqrt(x)"),
  -- libclc's exp flushes denormal results, so those are scaled down from e^(x + 20).
  exp = fn("exp(x < -87 ? x + 20 : x) * (x < -87 ? ($T)2.061153622438558e-9 : ($T)1)"),
  log = fn("log(x)"),
  floor = fn("floor(x)"),
  ceil = fn("ceil(x)"),
  round = fn("rint(x)"),
  clamp = { inputs = unary, types = real,
    params = { { name = "min", default = -math.huge }, { name = "max", default = math.huge } },
    expr = "min != min || max != max ? min + max : x > max || (x == x && min > max) ? max : x < min ? min : x",
    integer = "x > max || min > max ? max : x < min ? min : x" },

  relu = { inputs = unary, types = real, expr = "x < ($T)0 ? ($T)0 : x", callable = true },
  leaky_relu = { inputs = unary, types = fractional, params = { { name = "alpha", default = 0.01 } },
    expr = "x < 0 ? alpha * x : x", callable = true },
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
