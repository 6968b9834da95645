% -- Running sums along one row, a tile at a time. A work-item keeps a few vectors, and only their totals go through
% -- local memory. If it `compacts`, the row is a mask, and the sums are the places of its true entries.
% takes(type_of, is_dense, compacts)
% local type = type_of.x
% local sum = compacts and types.i32 or summing_type(type)
% local T, lanes, vectors = sum.storage, 16 // sum.size, 4
% local function index(position)
%   return compacts and position or ("reverse ? n - 1 - (%s) : %s"):format(position, position)
% end
% local function each_vector(body)
#pragma unroll
for (int v = 0; v < ${vectors}; v++) {
    const int position = start + (v * GROUP + self) * ${lanes};
    const bool is_whole = is_plain && position + ${lanes} <= n;
    % body()
}
% end
% local is_aligned = memory("is_aligned", type, lanes)
const bool is_plain = ${is_dense("x", 1)} && ${is_aligned}(&X(0))${compacts and ";" or " && !reverse &&"}
% if not compacts then
    ${is_dense("sums", 1)} && ${is_aligned}(&SUMS(0));
% end
local ${T} tile[GROUP * ${vectors}] __attribute__((aligned(16)));
local ${T} totals[GROUP], sixteens[(GROUP + 15) / 16];
${T} carried = 0;
for (int start = 0; start < n; start += GROUP * ${vectors * lanes}) {
    ${vector(type, lanes)} raw[${vectors}];
    % each_vector(function()
    if (is_whole) {
        raw[v] = *(global const ${vector(type, lanes)} *)(&X(0) + position);
    } else {
    %   for at = 0, lanes - 1 do
        raw[v].s${at} = position + ${at} < n ? X(${index(plus("position", at))}) : 0;
    %   end
    }
    % end)
    ${T} values[${vectors}][${lanes}];
    % each_vector(function()
    %   for at = 0, lanes - 1 do
    values[v][${at}] = ${compacts and ("raw[v].s%d != 0"):format(at) or decode("raw[v].s" .. at, type, 1)};
    %   end
    tile[v * GROUP + self] = ${each(lanes, "values[v][#]", " + ")};
    % end)
    barrier(CLK_LOCAL_MEM_FENCE);
    const ${T} ${each(vectors, ("own# = tile[self * %d + #]"):format(vectors))};
    totals[self] = ${each(vectors, "own#", " + ")};
    barrier(CLK_LOCAL_MEM_FENCE);
    ${T} running = 0;
#pragma unroll
    for (int other = 0; other < 15; other++) {
        running += other < (self & 15) ? totals[(self & ~15) + other] : 0;
    }
    if ((self & 15) == 15 || self == GROUP - 1) {
        sixteens[self / 16] = running + totals[self];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int other = 0; other < (GROUP + 15) / 16; other++) {
        running += other == self / 16 ? carried : 0;
        carried += sixteens[other];
    }
    % for at = 0, vectors - 1 do
    tile[self * ${vectors} + ${at}] = running;
    running += own${at};
    % end
    barrier(CLK_LOCAL_MEM_FENCE);
    % each_vector(function()
    const ${T} before0 = tile[v * GROUP + self];
    %   for at = 0, lanes - 1 do
    const ${T} before${at + 1} = before${at} + values[v][${at}];
    %   end
    %   if compacts then
    %     for at = 0, lanes - 1 do
    if (values[v][${at}]) {
        INDICES(before${at}) = position + ${at};
    }
    %     end
    %   else
    %     for at = 0, lanes - 1 do
    raw[v].s${at} = ${encode(("(exclusive ? before%d : before%d)"):format(at, at + 1), sum, type, 1)};
    %     end
    if (is_whole) {
        *(global ${vector(type, lanes)} *)(&SUMS(0) + position) = raw[v];
        continue;
    }
    %     for at = 0, lanes - 1 do
    if (position + ${at} < n) {
        SUMS(${index(plus("position", at))}) = raw[v].s${at};
    }
    %     end
    %   end
    % end)
}
% if compacts then
for (int i = carried + self; i < n; i += GROUP) {
    INDICES(i) = -1;
}
if (self == 0) {
    COUNT() = carried;
}
% end
