% -- Rounds the state to the 256 values that a dynamic quantisation would leave it.
% -- Reads: self, state, ends. Writes: rounded. Declares: low, high, unit, zero.
% takes(hidden)
float low = 0, high = 0;
for (int j = self; j < ${hidden}; j += GROUP) {
    low = fmin(low, state[j]);
    high = fmax(high, state[j]);
}
% for _, extreme in ipairs({ { "low", "fmin" }, { "high", "fmax" } }) do
%   include("library/group_total.cl", { variable = extreme[1], shared = "ends",
%     combine = function(a, b) return ("%s(%s, %s)"):format(extreme[2], a, b) end })
% end
const float unit = high > low ? (high - low) / 255 : 1, zero = rint(-low / unit);
for (int j = self; j < ${hidden}; j += GROUP) {
    rounded[j] = (clamp(rint(state[j] / unit) + zero, 0.0f, 255.0f) - zero) * unit;
}
