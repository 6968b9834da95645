% -- Chooses a token from one row of logits. Top k and top p each keep the logits within some reach of the largest,
% -- which a bisection finds. Each work-item has a run of segments, and reads only those whose peak is within reach.
% takes(type_of, segment)
% local lanes = has_few_registers and 4 or 16
% local V = vector(types.f32, lanes)
% local load_logits = use("load_logits", "library/load_logits.cl", { type = type_of.logits, lanes = lanes })
% local weigh = use("weigh_logits", "library/weigh_logits.cl", { lanes = lanes })
% local function each_vector(is_wanted, body)
for (int number = own_first; number < own_end; number++) {
    const float peak = PEAKS(row, number);
    if (${is_wanted}) {
#pragma ${has_few_registers and "nounroll" or "unroll"}
        for (int v = 0; v < ${segment // lanes}; v++) {
            const int first = number * ${segment} + ${lanes} * v;
            const ${V} values = ${load_logits}(&LOGITS(row, 0), &LOGITS(row, 1) - &LOGITS(row, 0), n, first);
            % body()
        }
    }
}
% end
% local function total_of(vector)
%   local four = lanes == 4 and "@" or "@.s0123 + @.s4567 + @.s89ab + @.scdef"
%   return ("dot(%s, (float4)1)"):format((four:gsub("@", vector)))
% end
% local function combined(variable, shared, format)
%   include("library/group_total.cl",
%     { variable = variable, shared = shared, combine = function(a, b) return format:format(a, b) end })
% end
local float2 tallies[GROUP + 16];
local float floats[GROUP + 16];
local int chosen[GROUP + 16];
const int segments = (n + ${segment - 1}) / ${segment}, each = (segments + GROUP - 1) / GROUP;
const int own_first = min(self * each, segments), own_end = min(own_first + each, segments);
float own_largest = -INFINITY;
#pragma unroll 8
for (int number = own_first; number < own_end; number++) {
    own_largest = fmax(own_largest, PEAKS(row, number));
}
float largest = own_largest;
% combined("largest", "floats", "fmax(%s, %s)")
const bool draws = temperature > 0x1p-100f && temperature < 0x1p100f && isfinite(largest);
const float coldness = 1 / temperature;

// A tally is the count and the mass of what a reach keeps. The first search is for top k, and the second for top p.
// Each narrows `near` and `reach` until no more than one value lies between them. A weight beyond the first reach is
// too small to be drawn.
float reach = 32 * temperature, near = -1, trial = top_k > 0 ? fmin(1.0f, reach) : reach, own_mass = 0;
float2 kept = INFINITY, nearer = 0, goal = (float2)(top_k > 0 ? top_k : INFINITY, INFINITY);
bool is_last_search = !(top_p < 1), goes_on = draws;
while (goes_on) {
    ${V} counts = 0, masses = 0;
    % each_vector("largest - peak <= trial", function()
    counts += largest - values <= trial ? (${V})1 : (${V})0;
    masses += ${weigh}(values, largest, trial, coldness);
    % end)
    float2 tally = (float2)(${total_of("counts")}, ${total_of("masses")});
    const float its_mass = tally.y;
    % combined("tally", "tallies", "%s + %s")
    if (trial == reach || tally.x >= goal.x || tally.y >= goal.y) {
        reach = trial;
        kept = tally;
        own_mass = its_mass;
    } else {
        near = trial;
        nearer = tally;
    }
    const bool is_short = kept.x <= goal.x && goal.y == INFINITY;
    trial = kept.x == INFINITY ? fmin(2 * near, reach) : near < 0 ? 0 : near + (reach - near) / 2;
    const bool is_found = kept.x < INFINITY && (is_short || kept.x - nearer.x <= 1 || trial <= near || trial >= reach);
    goes_on = !is_found || !is_last_search;
    if (is_found && !is_last_search) {
        is_last_search = true;
        goal = (float2)(INFINITY, top_p * kept.y);
        near = -1;
        nearer = 0;
        trial = 0;
    }
}

// The token is the first whose mass, with that of all before it, passes a random share of the whole.
% if not on_cpu then
floats[self] = own_mass;
barrier(CLK_LOCAL_MEM_FENCE);
% end
float before = 0;
for (int other = 0; draws && other < self; other++) {
    before += floats[other];
}
const float share = ${use("uniform", "library/uniform.cl", {})}(seed, position, row) * kept.y;
int token = -1;
if (draws && before <= share) {
    % each_vector("before <= share && largest - peak <= reach", function()
    const ${V} weights = ${weigh}(values, largest, reach, coldness);
    %   for at = 0, lanes - 1 do
    token = before <= share && ${lane("weights", at, lanes)} > 0 ? ${plus("first", at)} : token;
    before += ${lane("weights", at, lanes)};
    %   end
    % end)
} else if (!draws && own_largest == largest) {
    // The first of the largest wins, so it counts from the row's end.
    % each_vector("token < 0 && peak == largest", function()
    %   for at = 0, lanes - 1 do
    token = token < 0 && ${lane("values", at, lanes)} == largest ? n - 1 - (${plus("first", at)}) : token;
    %   end
    % end)
}
% combined("token", "chosen", "max(%s, %s)")
if (self == 0) {
    TOKENS(row) = draws ? max(token, 0) : n - 1 - token;
}
