// Lays `count` elements of an input, from number `i` of the walk on, end to end in `buffered`. Whole rows are copied,
// in whole vectors where the input has room to read past them, so `buffered` needs a row and a vector to spare on each
// side.
% takes(name, input, reverses, profile)
% local T, lanes, unaligned = input.storage, input.lanes, input:memory("unaligned")
% local function copy_rows(value, fetches)
#pragma nounroll
                for (; to < rows_end; to += length, from += row_stride) {
%   if fetches then
                    fetch_ahead(from + ahead);
%   end
                    int column = 0;
                    % -- Mesa rejects `#pragma nounroll` on this form of loop.
                    do {
                        ((${unaligned} *)(to + column))->lanes = ${value};
                    } while ((column += ${lanes}) < length);
                }
% end
static void ${name}(${T} *buffered, global const ${T} *input, const kiln_operand input_info, const kiln_rows_job job,
    const int lowest, const int highest, uint i, const int count)
{
    const int length = job.row_length, stride = input_info.delta[0];
    const int row_stride = (uint)input_info.delta[1] + job.row_length * stride;
    const int plane_jump = input_info.delta[2], reach = (length + ${lanes - 1}) / ${lanes} * ${lanes} * stride;
    const long ahead = (long)row_stride * (${profile.prefetch_bytes // input.size} / length + 1);
    const uint first_column = i - divide(i, job.walk.period[1]) * job.row_length;
    ${T} *to = buffered - first_column, *const stop = buffered + count;
    for (i -= first_column; to < stop;) {
        % locate(job_walk(8), { input }, "i", "_at")
        global const ${T} *from = input + input_at;
        const uint cube_end = (divide(i, job.walk.period[3]) + 1) * job.cube_size;
        uint plane_end = (divide(i, job.walk.period[2]) + 1) * job.plane_size;
        for (; i < cube_end && to < stop; i = plane_end, plane_end += job.plane_size, from += plane_jump) {
            ${T} *const rows_end = to + min(plane_end - i, (uint)(stop - to));
            const long near = from - input + reach;
            const long far = near + (long)row_stride * divide(rows_end - to - 1, job.walk.period[1]);
            const bool roomy = min(near, far) >= lowest && max(near, far) <= highest;
            if (stride == 0) {
                % copy_rows(input:repeated("*from"), true)
            } else if (stride == 1 && roomy) {
                % copy_rows(input:load("from + column"), true)
% if reverses then
            } else if (stride == -1 && roomy) {
                % copy_rows(reversed(input:load("from - column - " .. lanes - 1), lanes), true)
% end
            } else if (row_stride == 0) {
                ${T} row[KILN_MAX_BUFFERED_ROW];
#pragma clang loop vectorize(disable) unroll(disable)
                for (int column = 0; column < length + (-length & ${lanes - 1}); column++) {
                    row[column] = from[min(column, length - 1) * stride];
                }
                % copy_rows(("((%s *)(row + column))->lanes"):format(unaligned))
            } else {
                for (; to < rows_end; from += row_stride) {
#pragma clang loop vectorize(disable) unroll(disable)
                    for (int column = 0; column < length; column++) {
                        *to++ = from[column * stride];
                    }
                }
            }
        }
    }
}
