-- One form of each op that the default manifest lacks. It describes the op to a context that builds what is called.

local planes = { types = { "f32" }, layout = "chw" }
local linear = { types = { "f32" }, layout = "chw", filter = "linear" }

for _, op in ipairs { resize, letterbox, warp, remap, crop_resize } do
  op(linear)
end
for _, op in ipairs { filter, separable_filter, histogram } do
  op(planes)
end
for _, op in ipairs { gather, compact, cumsum, top_k, nms } do
  op { types = { "f32" } }
end
yuv_to_rgb { types = { "u8" }, layout = "chw", format = "nv12" }

for _, op in ipairs { matmul, conv, conv_transpose, max_pool, avg_pool, layer_norm, rms_norm, group_norm,
  attention, masked_attention } do
  op { types = { "f32" }, strategies = { "general" } }
end
