% -- Writes `body` for each element of a stage's pixel.
% -- Declares the channel's coordinate, only for `body`.
% takes(stage, coordinates, body)
% if stage.channel then
%   local name = coordinates[stage.channel]
#pragma unroll
for (int ${name} = 0; ${name} < ${channels(stage)}; ${name}++) {
    % body(name)
}
% else
{
    % body(0)
}
% end
