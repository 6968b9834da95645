-- The image bundle: the image and selection ops, on their usual types. A manifest of your own builds only the forms
-- that it names, and so builds far sooner.

for _, op in ipairs { resize, letterbox, warp, remap, crop_resize, filter, separable_filter, histogram } do
  op { types = { "u8", "f16", "f32" } }
end
yuv_to_rgb { types = { "u8" } }

gather { types = { "u8", "i32", "f16", "f32", "u8,u8" } }
compact { types = { "u8", "i32", "f16", "f32" } }
cumsum { types = { "i32", "i64", "f16", "f32" } }
top_k { types = { "i32", "f16", "f32" } }
nms { types = { "f16", "f32" } }
