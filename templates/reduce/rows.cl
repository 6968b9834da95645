% local reduction, unroll = family.reduction, profile.unroll
% local L, sums, totals = vector(reduction.lane, lanes), accumulator(family, reduction.lane, lanes), accumulator(family, reduction.total, 1)
% local numbers, indexed = lane_numbers(types.u32, lanes), reduction.rule == "index"
% local mask = types.integer(reduction.lane.size, true)
% -- Adds the row's elements from `low`, up to a vector of them but none from `high` on. The load is
% -- moved back to stay inside the row, and the lanes that do not belong are made the identity.
% local function add_masked(low, high)
                const uint at = min(${low}, job.inner - ${lanes});
%   for _, input in ipairs(inputs) do
%     local loaded = load(input.name .. "_row + at", input.type, lanes, ("at >= 4 && at + %d <= job.inner"):format(lanes + 4))
                const ${vector(input.type, lanes)} ${input.name}_lanes = ${#inputs > 1 and ("%s_info.delta[7] == 0 ? (%s)*%s_row : "):format(input.name, vector(input.type, lanes), input.name) or ""}${loaded};
%   end
                ${L} x = ${apply(family, lanes, listed(inputs, "@_lanes"))};
                if (${low} + ${lanes} > ${high}) {
                    const ${vector(mask, lanes)} number = ${lane_numbers(mask, lanes)};
                    x = number >= (${mask.storage})(${low} - at) && number < (${mask.storage})(${high} - at) ? x : ${sums}_identity();
                }
                ${sums}_add(&sum, x, row_start + at);
% end
// The innermost axis is reduced and holds at least a vector. Lanes and team members share an output.
% include("common/entry.cl", { job = "kiln_reduce_job" })
    % include("reduce/task.cl", { totals = totals, levels = 3 })
        ${sums}_sum sum = ${sums}_start(begin - ${numbers});
% if serial and indexed then
        ${sums}_sum far_sum = sum;
% end
#pragma nounroll
        for (uint r = begin; r < end;) {
            const uint row_start = divide(r, job.by_row) * job.inner;
            % include("common/locate.cl", { operands = inputs, index = "row_start", to = "_at", walk = "reduced", levels = 3, declare = true })
% for _, input in ipairs(inputs) do
            global const ${input.type.storage} *${input.name}_row = ${input.name} + ${input.name}_kept + ${input.name}_at;
% end
            const uint high = min(job.inner, end - row_start);
            uint column = r - row_start;
            r = row_start + high;
% local plain = { #inputs > 1 and listed(inputs, "@_info.delta[7] == 1", " && ") or "true" }
% if not serial then
            const uint aligned = min(high, column + ${memory("to_boundary", inputs[1].type, lanes)}(in1_row + column));
            if (member == 0 && aligned > column) {
%   add_masked("column", "aligned")
            }
            column = aligned + member * ${lanes};
%   for _, input in ipairs(inputs) do
%     plain[#plain + 1] = ("%s(%s_row + column)"):format(memory("is_aligned", input.type, lanes), input.name)
%   end
% end
            const bool plain = ${table.concat(plain, " && ")};
% local near = serial and unroll - unroll // 2 or unroll
% local function place(u) return u < near and "column + team * " .. u * lanes or "column + gap + " .. (u - near) * lanes end
% if serial then
            // A core reads two distant streams faster than one, so a long row is halved.
            const uint rounds = plain ? (high - column) / ${unroll * lanes} : 0, done = column + rounds * ${unroll * lanes};
            const bool halved = rounds >= ${math.max(1, 8192 // (unroll * lanes * inputs[1].type.size))} && ${unroll % 2 == 0 and "true" or "false"};
            const uint gap = (halved ? rounds : 1) * ${near * lanes}, step = halved ? ${near * lanes} : ${unroll * lanes};
            // Hardware is slow to pick up a new stream, which matters only where rows are short.
            const uint ahead = !halved ? ${4096 // inputs[1].type.size} : gap <= ${8192 // inputs[1].type.size} ? 2 * gap : 0;
#pragma nounroll
            for (uint round = 0; round < rounds; round++, column += step) {
% else
#pragma nounroll
            for (; plain && column + team * ${(unroll - 1) * lanes} + ${lanes} <= high; column += team * ${unroll * lanes}) {
% end
% for u = 0, unroll - 1 do
%   for _, input in ipairs(inputs) do
%     local V, pointer = vector(input.type, lanes), input.name .. "_row + " .. place(u)
                const ${V} ${input.name}_${u} = ${serial and load(pointer, input.type, lanes) or ("*(global const %s *)(%s)"):format(V, pointer)};
%   end
% end
% if serial then
                if (ahead) {
%   for u = 0, unroll - 1, math.max(1, math.min(near, 64 // (lanes * inputs[1].type.size))) do
                    fetch_ahead(in1_row + ${place(u)} + ahead);
%   end
                }
% end
% for u = 0, unroll - 1 do
                const ${L} x${u} = ${apply(family, lanes, listed(inputs, "@_" .. u))};
% end
% if indexed then
%   for u = 0, unroll - 1 do
                ${sums}_add(${u < near and "&sum" or "&far_sum"}, x${u}, row_start + ${place(u)});
%   end
% else
                % include("reduce/add_several.cl", { sums = sums, sum = "&sum", count = unroll })
% end
            }
% if serial then
            column = done;
% end
#pragma nounroll
            for (; column < high; column += team * ${lanes}) {
% add_masked("column", "high")
            }
        }

        // Across the lanes, by halves.
        ${sums}_result lanes${lanes} = ${sums}_settle(sum);
% if indexed then
        lanes${lanes}.index += ${numbers};
%   if serial then
        far_sum.result.index += ${numbers};
        lanes${lanes} = ${sums}_merge(lanes${lanes}, far_sum.result);
%   end
% end
% -- A sum of narrow lanes could overflow here, so it widens first.
% local type, width = reduction.adds and reduction.total or reduction.lane, lanes // 2
% while width >= 1 do
%   local halves, from = accumulator(family, type, width), "lanes" .. width * 2
%   local function half(side)
%     local value = convert(("%s.value.%s"):format(from, side), width * 2 == lanes and reduction.lane or type, type, width)
%     local index = from .. ".index." .. side
%     return ("(%s_result){%s}"):format(halves, commas(value, indexed and index or ""))
%   end
        const ${halves}_result lanes${width} = ${halves}_merge(${half("lo")}, ${half("hi")});
%   width = width // 2
% end
        ${totals}_result result = {lanes1.value${indexed and ", lanes1.index" or ""}};
    % include("reduce/team.cl", { totals = totals })
}
