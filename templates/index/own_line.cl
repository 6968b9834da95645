% -- Fills the kernel's line, or its SIMD batch's totals, for `count` pixels of the root's row from `first` on.
% -- Reads: s, and the row's coordinates. Declares nothing. Sets line[] or batch, and points `here` at it.
% takes(root, first, count)
% local stage = lined or batched
% local at = stages.descend(root, stage, util.merged(coordinates(root), { [stages.inner_place(root)] = first }))
here.line_start = ${at[stages.inner_place(stage)]};
% if lined then
here.line = line;
here.line_target = &${output_at(first, 0)};
${fill_line(lined, at, "here.line_start", "here.line_start + " .. count, "line", line_pitch(lined, line_length))};
% else
here.batch = &batch;
%   local name = use("reduce_simd_batch", "index/simd_batch.cl", { stage = stage })
${name}(${commas("s", row_of(stage, at, "%s"))}, here.line_start, here.line_start + ${count}, &batch);
% end
