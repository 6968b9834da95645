% -- Quantises one piece of x, by the range of all pieces' ends. With none `ranged`, it finds the range of x itself.
% takes(type_of, is_dense)
% local function span(operand, first, last, is_plain)
%   return { operand = operand:upper(), type = type_of[operand], first = first, last = last, is_plain = is_plain }
% end
% if on_cpu then
// Each core would read all of x, so one does the whole job.
if (!ranged && part > 0) {
    return;
}
% end
const int first = part * piece, last = ${on_cpu and "!ranged ? n : " or ""}min(first + piece, n);
const int unranged = ranged ? 0 : n, end_count = 2 * ranged;
% include("library/find_range.cl",
%   { spans = { span("x", "0", "unranged", is_dense("x", 1)), span("ends", "0", "end_count", is_dense("ends", 1)) } })
const float step = high > low ? (high - low) / 255 : 1, zero = rint(clamp(-low / step, 0.0f, 255.0f));
if (part == 0 && self == 0) {
    SCALE() = step;
    ZERO_POINT() = ${cast("zero", types.f32, types.u8, 1)};
}
% local quantised = span("x", "first", "last", is_dense("x", 1) .. " && " .. is_dense("codes", 1))
% function quantised.body(values, lanes)
%   local rounded = use("round_even_x" .. lanes, "lib/round_even.cl", { lanes = lanes })
%   local code = ("%s(%s / step) + zero"):format(rounded, values)
${store("&CODES(at)", cast(code, types.f32, types.u8, lanes), types.u8, lanes)};
% end
% include("library/each_vector.cl", quantised)
