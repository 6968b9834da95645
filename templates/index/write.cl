% -- Computes some pixels of the root's row, and stores them one at a time.
% -- Reads: s, and the row's coordinates. Declares nothing.
% takes(root, from, to, is_inside)
% local at = coordinates(root)
% local x = at[stages.inner_place(root)] or "i0"
for (int ${x} = ${from}; ${x} < ${to}; ${x}++) {
    % for _, output in ipairs(outputs) do
    ${output.storage} ${output}_pixel[${channels(root)}];
    % end
    ${compute(root, at, is_inside, listed(outputs, "@_pixel"))};
    % each_channel(root, at, function(channel)
    %   for _, output in ipairs(outputs) do
    ${place(output.name, output.form, at)} = ${output}_pixel[${channel}];
    %   end
    % end)
}
