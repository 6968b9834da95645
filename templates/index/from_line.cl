% -- A pixel of the stage whose line the kernel has filled.
% takes(name, stage, pitch)
% local at = coordinates(stage)
INLINE void ${name}(const scope *s, const bool is_inside, ${outer(stage, at, "const int %s")},
    ${stage.type.storage} *pixel)
{
    if (!is_inside) {
        ${compute(stage, at, "false", "pixel")};
        return;
    }
    % each_channel(stage, at, function(channel)
    pixel[${channel}] = s->line[${in_line(stage, at[stage.line.along] .. " - s->line_start", channel, pitch)}];
    % end)
}
