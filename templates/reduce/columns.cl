% local reduction, unroll = family.reduction, profile.unroll
% local L, sums = vector(reduction.lane, lanes), accumulator(family, reduction.lane, lanes)
% local span = serial and math.max(1, profile.tile_bytes // (reduction.lane.size * lanes)) or 1
% local V, first = vector(inputs[1].type, lanes), inputs[1].type
% kernel.tile = span
% local function locate(index, to) return { operands = inputs, index = index, to = to, walk = "reduced", levels = 3, declare = true } end
% local function pointer(input, at) return ("%s + %s_columns[slot] + %s%s"):format(input.name, input.name, input.name, at) end
% local function fetch(input, at)
%   local loaded = load(pointer(input, at), input.type, lanes)
%   local repeated = ("%s_info.delta[0] == 0 ? (%s)*(%s) : "):format(input.name, vector(input.type, lanes), pointer(input, at))
%   return (input ~= inputs[1] and repeated or "") .. loaded
% end
// The innermost axis is kept and holds at least a vector, so each lane owns an output. A row's last
// vector is moved back to fit, and some outputs are then written twice with the same bits.
% if serial then
// A work-item holds many vectors of sums, so that it reads long stretches of each row.
% else
// Team members take turns at the rows.
% end
% include("common/entry.cl", { job = "kiln_reduce_job" })
    if (group_number() >= job.tasks) {
        return;
    }
    const uint split = divide(group_number(), job.by_outputs), tile = group_number() - split * job.outputs;
    const uint begin = split * job.chunk, end = min(job.length, begin + job.chunk);
% if serial then
    const uint member = 0, team = 1, first = tile * job.batch, slots = min(job.batch, job.vectors - first);
% else
    const uint team = 1 << job.team_shift, width = GROUP >> job.team_shift, member = item_number() * team / GROUP;
    const uint first = tile * width + (item_number() & (width - 1)), slots = first < job.vectors;
% end
% local each_slot = serial and "for (uint slot = 0; slot < slots; slot++) {" or "if (slots) {"
% if not serial then
    const uint slot = 0;
% end
    ${sums}_sum sums[${span}];
    long ${listed(operands, "@_columns[" .. span .. "]")};
    uint columns[${span}];
% if not serial then
    sums[0] = ${sums}_start(begin);
% end
    ${each_slot}
        const uint row = divide(first + slot, job.by_row);
        columns[slot] = min((first + slot - row * job.slots) * ${lanes}, job.inner - ${lanes});
        const uint output = row * job.inner + columns[slot];
        % include("common/locate.cl", { index = "output", to = "_columns[slot]", walk = "kept", levels = 3, declare = false })
% if serial then
        sums[slot] = ${sums}_start(begin);
% end
    }

    uint r = begin + member;
% -- An index needs its rows in order.
% local apart = serial and reduction.rule ~= "index"
% if apart then
    // Short rows that are neighbours would be read as one jumbled stream, so a round takes distant ones.
    const uint rounds = (end - begin) / ${unroll};
    const bool long_rows = abs(in1_info.delta[7]) >= ${8192 // first.size};
    const uint gap = long_rows ? 1 : rounds, step = long_rows ? ${unroll} : 1;
#pragma nounroll
    for (uint round = 0; round < rounds; round++, r += step) {
% else
#pragma nounroll
    for (; r + team * ${unroll - 1} < end; r += team * ${unroll}) {
% end
% for u = 0, unroll - 1 do
        const uint r${u} = r + ${apart and "gap" or "team"} * ${u};
        % include("common/locate.cl", locate("r" .. u, "_at" .. u))
% end
        ${each_slot}
% if serial then
%   for u = 0, unroll - 1 do
            const ${V} in1_${u} = ${fetch(inputs[1], "_at" .. u)};
%   end
% else
            // One test for all the loads, so that they are in flight together.
            ${carrier(first, lanes)} ${each(unroll, function(u) return "packed" .. u end)};
%   local function all(test) return (each(unroll, test):gsub(", ", " && ")) end
            if (${all(function(u) return ("%s(%s)"):format(memory("is_aligned", first, lanes), pointer(inputs[1], "_at" .. u)) end)}) {
%   for u = 0, unroll - 1 do
                packed${u} = *(global const ${carrier(first, lanes)} *)(${pointer(inputs[1], "_at" .. u)});
%   end
%   if first.size < 4 then
            } else if (${all(function(u) return ("in1_columns[0] + in1_at%d >= job.lowest + 4 && in1_columns[0] + in1_at%d <= job.highest - %d"):format(u, u, lanes + 4) end)}) {
%     for u = 0, unroll - 1 do
                packed${u} = as_${carrier(first, lanes)}(${memory("load_loosely", first, lanes)}(${pointer(inputs[1], "_at" .. u)}));
%     end
%   end
            } else {
%   for u = 0, unroll - 1 do
                packed${u} = ${pack(("vload%d(0, %s)"):format(lanes, pointer(inputs[1], "_at" .. u)), first, lanes)};
%   end
            }
%   for u = 0, unroll - 1 do
            const ${V} in1_${u} = as_${V}(packed${u});
%   end
% end
% for u = 0, unroll - 1 do
%   for index = 2, #inputs do
            const ${vector(inputs[index].type, lanes)} in${index}_${u} = ${fetch(inputs[index], "_at" .. u)};
%   end
            const ${L} x${u} = ${apply(family, lanes, listed(inputs, "@_" .. u))};
% end
            % include("reduce/add_several.cl", { sums = sums, sum = "&sums[slot]", count = unroll, index = function(u) return "r" .. u end })
        }
    }
#pragma nounroll
    for (${apart and "r = begin + rounds * " .. unroll or ""}; r < end; r += team) {
        % include("common/locate.cl", locate("r", "_at"))
        ${each_slot}
% for _, input in ipairs(inputs) do
            const ${vector(input.type, lanes)} ${input.name}_lanes = ${fetch(input, "_at")};
% end
            ${sums}_add(&sums[slot], ${apply(family, lanes, listed(inputs, "@_lanes"))}, r);
        }
    }

% if serial then
    ${each_slot}
        ${sums}_result result = ${sums}_settle(sums[slot]);
% else
    local ${sums}_result shared[(GROUP + 1) / 2];
    ${sums}_result result = ${sums}_settle(sums[0]);
    for (uint items = team * width / 2; items >= width; items /= 2) {
        if (item_number() >= items && item_number() < 2 * items) {
            shared[item_number() - items] = result;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item_number() < items) {
            result = ${sums}_merge(result, shared[item_number()]);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (slots && member == 0) {
% end
% if reduction.rule == "index" then
        if (job.fold > 1) {
            result.index = result.index * job.fold + (columns[slot] + ${lane_numbers(types.u32, lanes)}) / (job.inner / job.fold);
        }
% end
        ${emit(family, reduction.lane, lanes, "out_columns[slot] + split * job.split_stride", "result")};
    }
}
