% -- The two ends of the range of one piece of x.
% takes(type_of, is_dense)
const int first = part * piece, last = min(first + piece, n);
% include("library/find_range.cl",
%   { spans = { { operand = "X", type = type_of.x, first = "first", last = "last", is_plain = is_dense("x", 1) } } })
if (self == 0) {
    ENDS(2 * part) = low;
    ENDS(2 * part + 1) = high;
}
