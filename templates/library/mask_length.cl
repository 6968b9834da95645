% -- Adds the first `used` elements of a row.
% takes()
local int counts[GROUP + 16];
int count = 0;
#pragma unroll 8
for (int at = self; at < used; at += GROUP) {
    count += (int)MASK(at);
}
% include("library/group_total.cl",
%   { variable = "count", shared = "counts", combine = function(a, b) return a .. " + " .. b end })
if (self == 0) {
    LENGTH() = count;
}
