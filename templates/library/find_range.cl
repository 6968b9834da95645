% -- The least and the greatest of 0 and of the elements of each of `spans`, which are arguments of each_vector.cl.
% -- A NaN is passed over.
% -- Declares: low, high, lows, highs, shared[].
% takes(spans)
% local lanes = on_cpu and 16 or 4
% local function widen(low, high, by_low, by_high)
${low} = ${by_low} < ${low} ? ${by_low} : ${low};
${high} = ${by_high} > ${high} ? ${by_high} : ${high};
% end
float low = 0, high = 0;
float${lanes} lows = 0, highs = 0;
% for _, span in ipairs(spans) do
%   include("library/each_vector.cl", util.merged(span, { body = function(values, count)
%     widen(count > 1 and "lows" or "low", count > 1 and "highs" or "high", values, values)
%   end }))
% end
% for at = 0, lanes - 1 do
%   widen("low", "high", lane("lows", at, lanes), lane("highs", at, lanes))
% end
% if not on_cpu then
local float2 shared[GROUP + 16];
shared[self] = (float2)(low, high);
barrier(CLK_LOCAL_MEM_FENCE);
for (int at = self + 16; self < 16 && at < GROUP; at += 16) {
    % widen("low", "high", "shared[at].x", "shared[at].y")
}
if (self < 16) {
    shared[GROUP + self] = (float2)(low, high);
}
barrier(CLK_LOCAL_MEM_FENCE);
for (int at = GROUP; at < GROUP + min(GROUP, 16); at++) {
    % widen("low", "high", "shared[at].x", "shared[at].y")
}
% end
