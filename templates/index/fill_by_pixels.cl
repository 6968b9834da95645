% -- Computes some pixels of a line, one at a time.
% -- Reads: s, first, pitch, and the row's coordinates. Declares nothing. Sets line[].
% takes(stage, from, to)
% local at = coordinates(stage)
% local x = at[stages.inner_place(stage)]
for (int ${x} = ${from}; ${x} < ${to}; ${x}++) {
    ${stage.type.storage} pixel[${channels(stage)}];
    ${compute(stage, at, "false", "pixel")};
    % each_channel(stage, at, function(channel)
    line[${in_line(stage, x .. " - first", channel, "pitch")}] = pixel[${channel}];
    % end)
}
