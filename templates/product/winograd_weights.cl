% -- Fills the four `panels` with one line of the transformed weights, for their `vectors` of columns.
% -- Reads: line, k_start, count, column, vectors. Declares nothing.
% takes(weights, vector_start)
% local function tap(down, right)
%   local at = ("from + %s * %s + %d * %s"):format(down, stride(weights, "tap_y"), right, stride(weights, "tap_x"))
%   return widened_at(weights, at, 16)
% end
% local function fill(combined_taps)
    for (int k = 0; k < count; k++) {
#pragma nounroll
        for (int v = 0; v < vectors; v++) {
            const int from = (k_start + k) * ${stride(weights, "channel")} + ${vector_start};
%   for right = 0, 2 do
            const ${SUM16} g${right} = ${combined_taps(right)};
%   end
%   for place, value in ipairs({ "g0", "(g0 + g2 + g1) * 0.5f", "(g0 + g2 - g1) * 0.5f", "g2" }) do
            panels[${place - 1}][v][k] = ${value};
%   end
        }
    }
% end
if (line == 0 || line == 3) {
    % fill(function(right) return tap("(line & 2)", right) end)
} else {
    % fill(function(right)
    %   return ("(%s + %s + sign * %s) * 0.5f"):format(tap(0, right), tap(2, right), tap(1, right))
    % end)
}
