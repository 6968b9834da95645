% -- A CPU's lane owns a row, and past the last row lanes repeat it. Several vectors go side by side, so that memory is
% -- read in long runs. Their first elements are kept, and the rest read three times.
% -- Reads: first, end. Uses kept[] as scratch. Declares only names for its own use.
% takes(family, step, operands, out, input, capacity)
% local lanes, most, V = out.lanes, limits.KILN_SOFTMAX_ABREAST, vector(step.output, out.lanes)
% -- Element r of the rows in vector v, which has the place `slot` if it is kept.
% local function each_element(body)
#pragma nounroll
    for (size_t r = 0, slot = 0; r < job.length; r++) {
#pragma nounroll
        for (size_t v = 0; v < abreast; v++, slot++) {
            % body()
        }
    }
% end
% local function element(operand) return operand:with("@ + @_starts[v] + r * @_info.delta[KILN_ROW_SLOT]") end
% local function load()
            global const ${input.storage} *const from = ${element(input)};
            fetch_ahead(from + in1_ahead);
            const ${input.vector} raw = is_even[v] && in1_info.delta[0] == 1 ? ${input:load("from")}
                : ${input:build("from[in1_lanes[v][#]]")};
            x = ${apply(step, lanes, "raw")};
% end
const bool keeps_all = job.length <= ${capacity // 2};
const uint widest = keeps_all ? clamp(${capacity // 16} / job.length, 1u, ${most}u) : ${most};
% for _, operand in ipairs(operands) do
long ${operand}_starts[${most}], ${operand}_lanes[${most}][${lanes}];
const long ${operand}_ahead = ${operand:with("keeps_all ? @_info.delta[0] * widest * " .. 2 * lanes)}
    : ${operand}_info.delta[KILN_ROW_SLOT] * 2;
% end
${V} largest[${most}], sum[${most}], error[${most}], x;
// Whether a vector's rows are evenly spaced. Then its lanes' offsets do not change.
bool is_even[${most}] = {false};
#pragma nounroll
for (uint task = first; task < end; task += widest) {
    const uint abreast = min(widest, end - task);
#pragma nounroll
    for (uint v = 0; v < abreast; v++) {
        const uint row = (task + v) * ${lanes};
        % locate(row_walk, operands, "row", "_at")
        const uint line = job.levels ? divide(row, job.period[1]) : 0;
        const bool was_even = is_even[v];
        is_even[v] = row + ${lanes} <= (line + 1) * job.inner_rows;
#pragma nounroll
        for (uint l = is_even[v] && was_even ? ${lanes} : 0; l < ${lanes}; l++) {
            const uint own = min(row + l, job.rows - 1);
            % locate(row_walk, operands, "own", "_own")
            ${listed(operands, "@_lanes[v][l] = @_own - @_at", ", ")};
        }
        ${listed(operands, "@_starts[v] = @_at", ", ")};
        largest[v] = -INFINITY;
        sum[v] = error[v] = 0;
    }

    % each_element(function()
            % load()
            largest[v] = ${larger("largest[v]", "x")};
            if (slot < ${capacity}) {
                kept[slot] = x;
            }
    % end)
    % each_element(function()
            if (slot < ${capacity}) {
                x = kept[slot];
                fetch_ahead(${element(out)} + out_ahead);
            } else {
                % load()
            }
            x -= largest[v];
            const ${V} term = ${exponential("x", lanes)}, corrected = term - error[v], rounded = sum[v] + corrected;
            error[v] = rounded - sum[v] - corrected;
            sum[v] = rounded;
            if (slot < ${capacity}) {
                kept[slot] = ${family.logarithm and "x" or "term"};
            }
    % end)
#pragma nounroll
    for (uint v = 0; v < abreast; v++) {
        sum[v] = ${norm_of("sum[v]")};
    }
    % each_element(function()
            global ${out.storage} *const to = ${element(out)};
            if (slot < ${capacity}) {
                x = kept[slot];
            } else {
                % load()
                fetch_ahead(to + out_ahead);
                x = ${unnormalised("x - largest[v]", lanes)};
            }
            const ${V} norm = sum[v];
            const ${out.vector} result = ${normalised("x", lanes)};
            if (is_even[v] && out_info.delta[0] == 1) {
                ${out:store("to", "result")};
            } else {
                % out:scatter("to", "result", function(l) return ("out_lanes[v][%d]"):format(l) end)
            }
    % end)
}
