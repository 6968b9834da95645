% local walk = { walk = family.moves and variant and "exact" or "map", levels = variant and math.min(2 * variant, 7) or 4 }
% local function locate(index, to, declare)
%   return { index = index, to = to, declare = declare, walk = walk.walk, levels = walk.levels }
% end
// Takes vectors in the output's order, whatever the rows' length, so that a dense output is written
// in whole aligned vectors. Within one row an input is loaded as a vector or as one repeated value.
// A vector that crosses rows is gathered lane by lane; it may cross many rows, but only one plane.
% include("common/entry.cl", { job = "kiln_map_job" })
    % include("map/split.cl", { align = "job.dense & 1" })
% if serial then
    const bool stream = job.stream;
%   if family.moves then
    // From an element to its like a few rows on. A very long row needs no such help.
    const long row_stride = in1_info.delta[1] + job.inner * in1_info.delta[0];
    const long in1_ahead = job.inner > ${65536 // family.output.size} ? 0 : row_stride * (${2048 // family.output.size} / job.inner + 1);
%   end
    if (job.staged) {
        % include("map/staged_run.cl")
    }
% end
#pragma nounroll
    for (uint i = ${serial and "job.staged ? end : " or ""}first; i < end; i += GROUP * ${lanes}) {
        % include("common/locate.cl", locate("i", "_at", true))
        int left = (divide(i, job.period[1]) + 1) * job.inner - i;
% if serial then
        if (left >= ${lanes} && !job.gather) {
            const uint count = min((uint)left, end - i) / ${lanes};
            % include("map/row_run.cl")
            i += count * ${lanes};
            left -= count * ${lanes};
            if (left == 0 || i == end) {
                i -= ${lanes};
                continue;
            }
%   for _, operand in ipairs(operands) do
            ${operand.name}_at += count * ${lanes} * (uint)${operand.name}_info.delta[0];
%   end
        }
% end
% for _, input in ipairs(inputs) do
        ${carrier(input.type, lanes)} ${input.name}_lanes;
% end
        ${vector(types.i32, lanes)} out_offsets = 0;
% if serial then
        % include("map/gather.cl", { locate = locate })
% else
        const bool in_row = left >= ${lanes} && !job.gather;
        const bool roomy = left >= ${lanes + 4} && left + 4 <= job.inner;
        if (in_row) {
% for _, input in ipairs(inputs) do
%   local x = input.name
            if ((int)${x}_info.delta[0] == 1) {
                ${x}_lanes = ${pack(load(("%s + %s_at"):format(x, x), input.type, lanes, "roomy"), input.type, lanes)};
%   if family.moves then
            } else if ((int)${x}_info.delta[0] == -1) {
                ${x}_lanes = ${pack(reversed(load(("%s + %s_at - %d"):format(x, x, lanes - 1), input.type, lanes, "roomy"), lanes), input.type, lanes)};
%   end
            } else {
                ${x}_lanes = ${pack(("(%s)%s[%s_at]"):format(vector(input.type, lanes), x, x), input.type, lanes)};
            }
% end
        } else {
            % include("map/gather.cl", { locate = locate })
        }
% end
        const ${vector(family.output, lanes)} result = ${apply(family, lanes, unpack_each(inputs, "_lanes", lanes))};
        if (${serial and "" or "in_row || "}job.dense & 1) {
            ${store("out + out_at", "result", family.output, lanes, "job.stream")};
        } else {
% for l = 0, lanes - 1 do
            out[${lane("out_offsets", l, lanes)}] = ${lane("result", l, lanes)};
% end
        }
    }
    % include("map/edges.cl")
        % include("common/locate.cl", locate("i", "_at", true))
        out[out_at] = ${apply(family, 1, listed(inputs, "@[@_at]"))};
    }
}
