-- The reduce engine's ops: map each element with `expr`, `combine` the values, then finish.
-- Expressions are valid for scalars and for vectors, whose type is $T.
--
--   integer   replaces expr for integer types
--   degree    the power of a quantised input's scale that the total holds; 1 unless given
--   magnitude expr drops the sign, which only a user's expression knows in its own type
--   average   the total is divided by the number of elements
--   finish    an expression of `total`, computed in floating point

local ops = {
  sum = { expr = "x", combine = "sum" },
  sum_square = { expr = "x * x", combine = "sum", degree = 2 },
  mean = { expr = "x", combine = "sum", average = true },
  l1 = { expr = "fabs(x)", integer = "abs(x)", combine = "sum", magnitude = true },
  l2 = { expr = "x * x", combine = "sum", degree = 2, finish = "sqrt(total)" },
  prod = { expr = "x", combine = "prod" },
  min = { expr = "x", combine = "min" },
  max = { expr = "x", combine = "max" },
  argmin = { expr = "x", combine = "argmin" },
  argmax = { expr = "x", combine = "argmax" },
  any = { expr = "x != ($T)0", combine = "any" },
  all = { expr = "x != ($T)0", combine = "all" },
}

-- How plain and indexed reductions join two values. `rule` picks the accumulator and output types. An identity of "min"
-- or "max" is that end of the accumulator's range. For an index, `expr` says whether b beats a, and `beats` is the
-- comparison behind it. A NaN beats every number. `of_numbers` replaces expr where the values are not yet 0 or 1.
local combines = {
  sum = { rule = "arithmetic", identity = "0", expr = "a + b", adds = true },
  prod = { rule = "arithmetic", identity = "1", expr = "a * b" },
  min = { rule = "extreme", identity = "max", expr = "b < a || b != b ? b : a", integer = "min(a, b)" },
  max = { rule = "extreme", identity = "min", expr = "b > a || b != b ? b : a", integer = "max(a, b)" },
  argmin = { rule = "index", identity = "max", expr = "!(b >= a) && a == a", integer = "b < a", beats = "<" },
  argmax = { rule = "index", identity = "min", expr = "!(b <= a) && a == a", integer = "b > a", beats = ">" },
  any = { rule = "truth", identity = "0", expr = "a | b", of_numbers = "a != 0 || b != 0" },
  all = { rule = "truth", identity = "1", expr = "a & b", of_numbers = "a != 0 && b != 0" },
}

return { ops = ops, combines = combines }
