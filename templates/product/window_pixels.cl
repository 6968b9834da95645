% -- Loads a CPU's `count` neighbouring pixels of a line. Padding seldom reaches past `edge` pixels at the start, or one
% -- more at the end, so one test serves those between.
% -- Reads: is_line, line_at, inside_width, outside. Declares: inside, pixelN_raw.
% takes(input, lanes, count, edge)
% local function load_pixel(right)
pixel${right}_raw = ${vector_at(input, ("line_at + %dL * %s"):format(right, stride(input, "x")), lanes)};
% end
% local function load_those_inside(first, last)
%   for right = first, last do
if (inside >> ${right} & 1) {
    % load_pixel(right)
}
%   end
% end
% local last_inner = count - 2 - edge
% local inner = (2 << last_inner) - (1 << edge)
const uint inside = is_line ? inside_width : 0;
${input.carrier} ${each(count, "pixel#_raw = outside")};
if ((inside & ${inner}) == ${inner}) {
    % for right = edge, last_inner do
    %   load_pixel(right)
    % end
} else {
    % load_those_inside(edge, last_inner)
}
% load_those_inside(0, edge - 1)
% load_those_inside(last_inner + 1, count - 1)
