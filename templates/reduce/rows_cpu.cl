// The innermost axis is reduced and holds at least a vector, whose lanes share an output. A core reads two distant
// streams faster than one, so a long row is read as two halves.
% takes(family, step, inputs, lanes, unroll, profile)
% local reduction, first = family.reduction, inputs[1]
% local sums, numbers = accumulator(reduction.lane, lanes), lane_numbers(types.u32, lanes)
% local indexed, near = reduction.rule == "index", unroll - unroll // 2
% local distance = profile.prefetch_bytes // first.size
% local function place(u) return u < near and plus("column", u * lanes) or plus("column + gap", (u - near) * lanes) end
% local function add_round()
%   for u = 0, unroll - 1 do
%     for _, input in ipairs(inputs) do
                const ${input.vector} ${input}_${u} = ${input:load("@_row + " .. place(u))};
%     end
%   end
                if (ahead) {
%   for u = 0, unroll - 1, math.max(1, math.min(near, profile.line_bytes // (lanes * first.size))) do
                    fetch_ahead(in1_row + ${place(u)} + ahead);
%   end
                }
%   for u = 0, unroll - 1 do
                const ${vector(reduction.lane, lanes)} x${u} = ${apply(step, lanes, listed(inputs, "@_" .. u))};
%   end
%   -- Indices must rise within a sum, so each half has its own.
%   for u = 0, indexed and unroll - 1 or -1 do
                ${add_one(sums, u < near and "&sum" or "&far_sum", "x" .. u, "row_start + " .. place(u))};
%   end
%   if not indexed then
                % add_several(sums, "&sum", unroll)
%   end
% end
%
% kernel(function()
    % each_task(limits.KILN_FAST_RANK, function()
        ${sums}_sum sum = ${empty_sum(sums, "begin - " .. numbers)};
%     if indexed then
        ${sums}_sum far_sum = sum;
%     end
#pragma nounroll
        for (uint r = begin; r < end;) {
            % include("reduce/row_start.cl", { inputs = inputs, stop = "end" })
%     if #inputs > 1 then
            const bool plain = ${listed(inputs, "@_info.delta[KILN_REDUCED_SLOT] == 1", " && ")};
            const uint rounds = plain ? (high - column) / ${unroll * lanes} : 0;
%     else
            const uint rounds = (high - column) / ${unroll * lanes};
%     end
            const uint done = column + rounds * ${unroll * lanes};
%     local long_row = math.max(1, 4 * distance // (unroll * lanes))
            const bool halved = ${unroll % 2 == 0 and "rounds >= " .. long_row or "false"};
            const uint gap = (halved ? rounds : 1) * ${near * lanes};
            const uint stride = halved ? ${near * lanes} : ${unroll * lanes};
            // Hardware is slow to pick up a new stream, which matters only where rows are short.
            const uint ahead = !halved ? ${2 * distance} : gap <= ${4 * distance} ? 2 * gap : 0;
#pragma nounroll
            for (uint round = 0; round < rounds; round++, column += stride) {
                % add_round()
            }
#pragma nounroll
            for (column = done; column < high; column += ${lanes}) {
                % include("reduce/add_masked.cl",
                %   { reduction = reduction, step = step, inputs = inputs, bound = "high" })
            }
        }

        ${sums}_result lanes${lanes} = ${sums}_settle(sum);
%     if indexed then
        lanes${lanes}.index += ${numbers};
        far_sum.result.index += ${numbers};
        lanes${lanes} = ${sums}_merge(lanes${lanes}, far_sum.result);
%     end
        % include("reduce/across_lanes.cl", { reduction = reduction, lanes = lanes })
    % end)
% end)
