% -- Computes the pixel at the root's coordinates, and stores it.
% takes(root, is_inside)
% local at = coordinates(root)
% for _, output in ipairs(outputs) do
${output.storage} ${output}_pixel[${channels(root)}];
% end
${compute(root, at, is_inside, listed(outputs, "@_pixel"))};
% each_channel(root, at, function(channel)
%   for _, output in ipairs(outputs) do
${place(output.name, output.form, at)} = ${output}_pixel[${channel}];
%   end
% end)
