% -- One element of a stage. The compiler shares the work between the elements of a pixel.
% takes(name, stage)
% local at, T = coordinates(stage), stage.type.storage
INLINE ${T} ${name}(${commas("const scope *s", each(#at, function(place) return "const int " .. at[place + 1] end))})
{
    ${T} pixel[${channels(stage)}];
    ${compute(stage, at, "false", "pixel")};
% local function choice(channel) return ("%s == %d ? pixel[%d] : "):format(at[stage.channel], channel, channel) end
    return ${each(channels(stage) - 1, choice, "")}pixel[${channels(stage) - 1}];
}
