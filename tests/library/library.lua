-- What this folder's tests call, an op to a line. A bundle named by KILN_TEST_LIBRARY must have all of it.

resize { types = { "u8", "f16", "f32" } }
letterbox { types = { "u8", "f16", "f32" } }
warp { types = { "u8", "f16", "f32" } }
remap { types = { "u8", "f16", "f32" } }
crop_resize { types = { "u8", "f16", "f32" } }
filter { types = { "u8", "f16", "f32" } }
separable_filter { types = { "u8", "f16", "f32" } }
histogram { types = { "u8", "f16", "f32" } }
yuv_to_rgb { types = { "u8" } }

gather { types = { "u8", "f16", "f32", "i64", "u8,u8" } }
top_k { types = { "u8", "i16", "i32", "u32", "i64", "u64", "f16", "f32", "f64" } }
cumsum { types = { "u8", "i32", "i64", "f16", "f32" } }
compact { types = { "u8", "f16", "f32", "i64" } }
nms { types = { "f16", "f32" } }

include "own.lua"
