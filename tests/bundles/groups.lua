-- The kernels whose work-items cooperate, for devices with small or odd work-groups.

reduce { ops = { "sum", "argmax" }, types = { "f32" } }
softmax { types = { "f32" } }
