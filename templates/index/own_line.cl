% -- Fills the kernel's line, or its gang's totals, for `count` pixels of the root's row from `first` on.
% takes(root, first, count)
% local stage = lined or ganged
% local at = stages.descend(root, stage, util.merged(coordinates(root), { [stages.inner_place(root)] = first }))
here.line_start = ${at[stages.inner_place(stage)]};
% if lined then
here.line = line;
here.line_target = &${output_at(first, 0)};
${fill_line(lined, at, "here.line_start", "here.line_start + " .. count, "line", line_pitch(lined, line_length))};
% else
here.gang = &gang;
${use("reduce_gang", "index/gang.cl", { stage = stage })}(${commas("s", row_of(stage, at, "%s"))}, here.line_start,
    here.line_start + ${count}, &gang);
% end
