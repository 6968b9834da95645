-- What this folder's tests call. A bundle named by KILN_TEST_LIBRARY must have all of it.
local pixels = { "u8", "f16", "f32" }

resize { types = pixels }
letterbox { types = pixels }
warp { types = pixels }
remap { types = pixels }
crop_resize { types = pixels }
filter { types = pixels }
separable_filter { types = pixels }
histogram { types = pixels }
yuv_to_rgb { types = { "u8" } }

gather { types = { "u8", "f16", "f32", "i64", "u8,u8" } }
top_k { types = { "u8", "i16", "i32", "u32", "f16", "f32" } }
cumsum { types = { "u8", "i32", "i64", "f16", "f32" } }
compact { types = { "u8", "f16", "f32", "i64" } }
nms { types = { "f16", "f32" } }

include "own.lua"
