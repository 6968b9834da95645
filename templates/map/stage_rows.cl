% local T, V = type.storage, vector(type, lanes)
% local function each_row(value)
#pragma nounroll
                for (; to < rows_end; to += inner, from += row_stride) {
%   if value:find("from") then
                    fetch_ahead(from + ahead);
%   end
                    int column = 0;
#pragma nounroll
                    do {
                        ((unaligned_${V} *)(to + column))->lanes = ${value};
                    } while ((column += ${lanes}) < inner);
                }
% end
// Lays `count` elements of an input, from number `i` of the walk on, end to end in `staged`. Whole
// rows are copied, in whole vectors where the input has room to read past them, so `staged` needs a
// row and a vector to spare on each side.
static void ${name}(${T} *staged, global const ${T} *in1, const kiln_operand in1_info, const kiln_map_job job,
    const int lowest, const int highest, uint i, const int count)
{
    const int inner = job.inner, step = in1_info.delta[0];
    const int row_stride = (uint)in1_info.delta[1] + job.inner * step;
    const int plane_jump = in1_info.delta[2], reach = (inner + ${lanes - 1}) / ${lanes} * ${lanes} * step;
    const long ahead = (long)row_stride * (${2048 // type.size} / inner + 1);
    const uint first_column = i - divide(i, job.period[1]) * job.inner;
    ${T} *to = staged - first_column, *const stop = staged + count;
    for (i -= first_column; to < stop;) {
        % include("common/locate.cl", { operands = { { name = "in1" } }, index = "i", to = "_at", walk = "map", levels = 7, declare = true })
        global const ${T} *from = in1 + in1_at;
        const uint cube_end = (divide(i, job.period[3]) + 1) * job.cube;
        uint plane_end = (divide(i, job.period[2]) + 1) * job.plane;
        for (; i < cube_end && to < stop; i = plane_end, plane_end += job.plane, from += plane_jump) {
            ${T} *const rows_end = to + min(plane_end - i, (uint)(stop - to));
            const long near = from - in1 + reach, far = near + (long)row_stride * divide(rows_end - to - 1, job.period[1]);
            const bool roomy = min(near, far) >= lowest && max(near, far) <= highest;
            if (step == 0) {
% each_row(("(%s)*from"):format(V))
            } else if (step == 1 && roomy) {
% each_row(load("from + column", type, lanes))
% if reverses then
            } else if (step == -1 && roomy) {
%   each_row(reversed(load("from - column - " .. lanes - 1, type, lanes), lanes))
% end
            } else if (row_stride == 0) {
                ${T} row[KILN_MAX_STAGED_ROW];
#pragma clang loop vectorize(disable) unroll(disable)
                for (int column = 0; column < inner + (-inner & ${lanes - 1}); column++) {
                    row[column] = from[min(column, inner - 1) * step];
                }
% each_row(("((unaligned_%s *)(row + column))->lanes"):format(V))
            } else {
                for (; to < rows_end; from += row_stride) {
#pragma clang loop vectorize(disable) unroll(disable)
                    for (int column = 0; column < inner; column++) {
                        *to++ = from[column * step];
                    }
                }
            }
        }
    }
}
