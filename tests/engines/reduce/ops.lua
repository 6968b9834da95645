-- Every op in vectors on one type, and one element at a time on the types that the examples use.
local general = { "general" }
reduce { ops = { "sum", "sum_square", "mean", "prod", "min", "max", "argmin" }, types = { "u8" }, strategies = "rows" }
reduce { ops = { "l1", "l2", "any", "all", "argmax", "max" }, types = { "f32" }, strategies = { "rows" } }
reduce { ops = { "sum" }, types = { "f32", "f16" }, strategies = { "rows", "columns" } }
reduce { ops = { "sum" }, types = { "i16", "i32", "i64", "bf16", "qu8", "qi8" }, strategies = general }
reduce { ops = { "mean", "prod", "min", "argmin", "sum_square" }, types = { "f32" }, strategies = general }
reduce { ops = { "mean", "prod", "argmax", "sum_square" }, types = { "i16" }, strategies = general }
reduce { ops = { "argmax", "argmin", "sum_square" }, types = { "i32" }, strategies = general }
reduce { ops = { "mean", "l2" }, types = { "f16" }, strategies = general }
reduce { ops = { "mean", "prod" }, types = { "qu8" }, strategies = general }
reduce { ops = { "argmax" }, types = { "u8", "u64" }, strategies = general }
reduce { ops = { "any", "all" }, types = { "bool" }, strategies = general }
reduce { ops = { "sum", "mean", "max" }, types = { "bool" }, strategies = { "rows" } }
reduce { ops = { "mean" }, types = { "i64", "u64" } }
