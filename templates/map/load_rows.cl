% -- Loads a vector of each input, on a GPU.
% -- Reads: i, left, and NAME_at, which it may move. Declares: least_loaded, NAME_lanes.
% takes(walk, inputs, lanes, moves)
% -- With many lanes, it is quicker to splice the end of one row to the start of the next.
% local splices = lanes >= 8
% -- Sets `target` to the vector of an input's row that starts at the offset `at`.
% local function load_row(target, input, index, at)
%   local function load(first)
%     local roomy = ("%s >= job.lowest[%d] + 3 && %s <= job.highest[%d] - %d"):format(first, index, first, index,
%       lanes + 2)
%     if input.size == 4 and lanes >= 8 then
%       local load_wide = use("load_wide_" .. input.vector, "map/load_wide.cl", { operand = input })
%       return ("%s(%s + %s, %s)"):format(load_wide, input, first, roomy)
%     end
%     return input:load("@ + " .. first, roomy)
%   end
    if ((int)${input}_info.delta[0] == 1) {
        ${target} = ${input:pack(load(at))};
%   if moves then
    } else if ((int)${input}_info.delta[0] == -1) {
        ${target} = ${input:pack(reversed(load(at .. " - " .. lanes - 1), lanes))};
%   end
    } else {
        ${target} = ${input:pack(input:repeated("@[" .. at .. "]"))};
    }
% end
% local if_spliced = splices and ("job.dense & 1 && job.row_length >= %d ? 0 : "):format(lanes) or ""
const int least_loaded = job.gather ? INT_MAX : ${if_spliced}${lanes};
% for _, input in ipairs(inputs) do
${input.carrier} ${input}_lanes;
% end
if (left >= least_loaded) {
% if splices then
    const int skipped = max(${lanes} - left, 0);
% end
% for index, input in ipairs(inputs) do
%   if splices then
    ${input}_at -= job.dense & ${1 << index} ? 0 : skipped * (int)${input}_info.delta[0];
%   end
    % load_row(input:with("@_lanes"), input, index, input:with("@_at"))
% end
% if splices then
    if (skipped > 0) {
        const uint next = i + left;
        % locate(walk, inputs, "next", "_next")
%   for index, input in ipairs(inputs) do
        if (!(job.dense & ${1 << index})) {
            ${input.carrier} start;
            % load_row("start", input, index, input:with("@_next"))
%     local splice = use("splice_" .. input.vector, "map/splice.cl", { operand = input })
            ${input}_lanes = ${splice}(${input}_lanes, start, skipped);
        }
%   end
    }
% end
} else {
    % include("map/gather_gpu.cl", { walk = walk, inputs = inputs, lanes = lanes })
}
