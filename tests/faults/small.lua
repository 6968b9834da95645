-- A reduction has two kernels and scratch memory, so one call reaches most of the runtime.
reduce { ops = { "sum" }, types = { "u8" }, strategies = { "general" } }
