% -- A line of gather: a piece of one slice, or one element for each of several indices.
% takes(name, stage)
% local data, indices, at = stage.operands[1], stage.operands[2], coordinates(stage)
% local type, n = stage.type, data.extents[2]
% local function datum(index, inner) return element(data, { at[1], index, inner }) end
% local function index_at(i) return element(indices, { i }) end
% local function check(index) include("library/check_index.cl", { stage = stage, index = index }) end
% local function wrapped(index)
%   return indices.type.signed and ("%s < 0 ? %s + (long)%s : %s"):format(index, index, n, index) or index
% end
% local function copy_slice(target)
%   local lanes = on_cpu and 16 or line_length
const long index = ${wrapped(index_at(at[2]))};
const bool is_found = (ulong)index < (ulong)${n};
%   check(index_at(at[2]))
global const ${type.storage} *slice = &${datum("(is_found ? (int)index : 0)", "first")};
%   if on_cpu then
const int ahead = ${index_at(("min(%s + 8, (int)%s - 1)"):format(at[2], stage.extents[2]))};
int i = 0;
for (; is_found && i + 16 <= end - first; i += 16) {
    fetch_ahead(&${datum("((uint)ahead < " .. n .. " ? ahead : 0)", "first + i")});
%     warm_output(stage, "i")
    ${peek(target .. " + i", type, 16)} = ${load("slice + i", type, 16)};
}
for (; i < end - first; i++) {
    (${target})[i] = is_found ? slice[i] : 0;
}
%   else
${vector(type, lanes)} values = 0;
if (is_found) {
    values = ${load("slice", type, lanes)};
}
%     for i = 0, lanes - 1 do
(${target})[${i}] = ${lane("values", i, lanes)};
%     end
%   end
% end
% local function look_up(target, is_checked)
%   local function one(i, given)
{
    const ${indices.type.size < 8 and indices.type ~= types.u32 and "int" or "long"} index = ${wrapped(given)};
    (${target})[${i}] = ${is_checked and ("(ulong)index >= (ulong)%s ? 0 : "):format(n) or ""}${datum("(int)index")};
%     if is_checked then
    % check(given)
%     end
}
%   end
%   if on_cpu then
int i = 0;
%     if not is_checked and type.size == 1 and indices.type.size == 1 then
%       local look_up_bytes = use("look_up_bytes", "library/look_up_bytes.cl", {})
float table[64];
%       for part = 0, 15 do
${peek(plus("table", 4 * part), types.u8, 16)} = ${load("(global const uchar *)&" .. datum(16 * part), types.u8, 16)};
%       end
for (; ${has_avx512()} && i + 16 <= end - first; i += 16) {
    % warm_output(stage, "i")
    ${peek(target .. " + i", types.u8, 16)} =
        ${look_up_bytes}(table, ${load("&" .. index_at("first + i"), types.u8, 16)});
}
%     end
#pragma clang loop vectorize(disable) unroll_count(8)
for (; i < end - first; i++)
%     one("i", index_at("first + i"))
%     return
%   end
%   local lanes = math.min(line_length, 16 // indices.type.size)
%   for i = 0, line_length - 1 do
%     if i % lanes == 0 then
const ${vector(indices.type, lanes)} given${i // lanes} =
    ${load("&" .. index_at("first + " .. i), indices.type, lanes)};
%     end
%   end
%   for i = 0, line_length - 1 do
%     one(i, lane_of("given", i, lanes))
%   end
% end
INLINE ${line_head(name, stage)}
{
    % each_channel(stage, at, function(channel)
    %   local target = ("line + %s * pitch"):format(channel)
    %   if #at == 3 then
    %     copy_slice(target)
    %   elseif indices.type.signed or indices.type.size > 2 then
    %     look_up(target, true)
    %   else
    // A table that is as long as the indices can count needs no checks.
    if (${n} > ${indices.type.max}) {
        % look_up(target, false)
    } else {
        % look_up(target, true)
    }
    %   end
    % end)
}
