// Few elements for each output, so a vector of outputs is made at a time. The output is dense, and its last vector
// is moved back to fit. Packed rows of two to four elements are shuffled apart; others are gathered.
% takes(family, step, inputs, lanes, profile)
% assert(#inputs == 1)
% local reduction, input, _, reduced = family.reduction, inputs[1], walks(limits.KILN_FAST_RANK)
% local sums, words = accumulator(reduction.lane, lanes), vector(types.u32, lanes)
% local function add_packed(length)
%   for part = 0, length - 1 do
            const ${input.vector} raw${part} = ${input:load(plus("@ + first * " .. length, part * lanes))};
%   end
%   for r = 0, length - 1 do
%     local picked = input:build(function(l) return lane_of("raw", l * length + r, lanes) end)
            const ${vector(reduction.lane, lanes)} x${r} = ${apply(step, lanes, picked)};
%   end
            % add_several(sums, "&sum", length, function(r) return r end)
% end
% local function add_gathered()
            const ${words} outputs = first + ${lane_numbers(types.u32, lanes)};
            ${words} offsets = outputs * (uint)in1_info.delta[0];
#pragma nounroll
            for (uint level = 1; level <= job.kept_levels; level++) {
                const kiln_divisor by = job.period[level];
                const ${words} high = convert_${words}(convert_ulong${lanes}(outputs) * by.multiplier >> 32);
                offsets += ((high + outputs) >> by.shift) * (uint)in1_info.delta[level];
            }
            int starts[${lanes}];
            vstore${lanes}(as_int${lanes}(offsets), 0, starts);
            // Packed rows under a vector long may read on into the next ones, where there are enough.
            const bool may_overrun = packed && first + ${2 * lanes} <= job.outputs;
            if (contiguous && (job.length >= ${lanes} || may_overrun) && job.length <= ${32 * lanes}) {
                % include("reduce/short_rows.cl",
                %   { reduction = reduction, step = step, input = input, profile = profile })
            } else {
                // Each lane gathers its own output's elements.
                for (uint r = 0; r < job.length;) {
                    % locate(reduced, inputs, "r", "_at")
                    global const ${input.storage} *row = in1 + in1_at;
#pragma nounroll
                    for (const uint row_end = r + job.row_length; r < row_end; r++) {
                        const ${input.vector} raw = ${input:build("row[starts[#]]")};
                        ${add_one(sums, "&sum", apply(step, lanes, "raw"), "r")};
                        row += in1_info.delta[KILN_REDUCED_SLOT];
                    }
                }
            }
% end
%
% kernel(function()
    const uint end = min(job.outputs, (group_number() + 1) * job.tile_outputs);
    const bool contiguous = job.reduced_levels == 0 && in1_info.delta[KILN_REDUCED_SLOT] == 1;
    const bool packed = contiguous && job.kept_levels == 0 && in1_info.delta[0] == job.length;
#pragma nounroll
    for (uint next = group_number() * job.tile_outputs; next < end; next += ${lanes}) {
        const uint first = min(next, job.outputs - ${lanes});
        ${sums}_sum sum = ${empty_sum(sums, "0")};
        % branches({ 2, 3, 4, "any" }, function(length) return "packed && job.length == " .. length end,
        %   function(length) (length == "any" and add_gathered or add_packed)(length) end)
        ${write_result(reduction.lane, lanes, "first", sums .. "_settle(sum)")};
    }
% end)
