% -- Fills the kernel's line for `count` pixels of the root's row, from `first` on.
% takes(root, first, count)
% local at = stages.descend(root, lined, util.merged(coordinates(root), { [stages.inner_place(root)] = first }))
% local pitch = line_pitch(lined, line_length)
here.line = line;
here.line_target = &${output_at(first, 0)};
here.line_start = ${at[lined.line.along]};
${fill_line(lined, at, "here.line_start", "here.line_start + " .. count, "line", pitch)};
