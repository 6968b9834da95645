% -- A pixel of the stage whose line the kernel has filled.
% takes(name, stage)
% local at, pitch = coordinates(stage), line_pitch(stage, line_length)
INLINE void ${name}(const scope *s, const bool is_inside, ${outer(stage, at, "const int %s")},
    ${stage.type.storage} *pixel)
{
    % each_channel(stage, at, function(channel)
    pixel[${channel}] = s->line[${in_line(stage, at[stage.line.along] .. " - s->line_start", channel, pitch)}];
    % end)
}
