% -- The line of a stage that has no template for one.
% takes(name, stage)
INLINE ${line_head(name, stage)}
{
    % fill_by_pixels(stage, "first", "end")
}
