% -- Writes the results that one pass of put_fragments.cl has left in local memory, in lines of `pitch` chunks.
% -- A work-item loads what several of its vectors read beside them before it computes the first.
% -- Reads: memory[], self, lane, and the tile of layer/open_tile.cl. Declares nothing.
% takes(tile, group, pitch, pass, passes)
% local lines, per_line = tile.rows // passes, tile.columns // 8
% local row_of = passes == 1 and "first_row + line_number"
%   or ("first_row + line_number / 8 * 16 + %d + line_number %% 8"):format(pass * 8)
% local by_column, by_row, held = {}, {}, {}
% for index, operand in ipairs(beside_results()) do
%   if operand.varies then
%     table.insert(by_column, operand)
%     held[operand] = operand.name .. "_held"
%   elseif index > 1 then
%     table.insert(by_row, as_operand(operand.name, operand.type, 8))
%     held[operand] = by_row[#by_row]:unpack("@_held[i]")
%   end
% end
% local lines_at_once = group // per_line
% local count = (lines + lines_at_once - 1) // lines_at_once
% local batch = math.min(count, ({ 2, 8 })[#by_row + 1] or 4)
% local function each_of_batch(body)
#pragma unroll
        for (int i = 0; i < ${batch}; i++) {
            const int line_number = min(self / ${per_line} + (first + i) * ${lines_at_once}, ${lines - 1});
            % body()
        }
% end
% local eight = "as_ushort8(*chunk)"
% if passes == 2 then
%   eight = ("(%s8)(as_%s(chunk[0]), as_%s(chunk[1]))"):format(SUM, SUM4, SUM4)
% end
if (${takes_vectors(8)}) {
    const int column = first_column + self % ${per_line} * 8, read_column = min(column, last_column - 7);
% for _, operand in ipairs(by_column) do
    const ${vector(operand.type, 8)} ${operand}_held = ${beside_at(operand, "read_column", 8)};
% end
#pragma nounroll
    for (int first = 0; first < ${count}; first += ${batch}) {
        int out_rows[${batch}];
% for _, operand in ipairs(by_row) do
        int ${operand}_rows[${batch}];
        ${operand.carrier} ${operand}_held[${batch}];
% end
        % each_of_batch(function()
        const int row = min(${row_of}, last_row);
        %   locate_row("row")
        %   find_rows()
        out_rows[i] = out_row;
        %   for _, operand in ipairs(by_row) do
        ${operand}_rows[i] = ${operand}_row;
        %   end
        % end)
% for _, operand in ipairs(by_row) do
        if (${stride(operand, "column")}) {
#pragma unroll
            for (int i = 0; i < ${batch}; i++) {
                ${operand}_held[i] =
                    *(global const ${operand.carrier} *)(${operand} + (${operand}_rows[i] + read_column));
            }
        } else {
#pragma unroll
            for (int i = 0; i < ${batch}; i++) {
                ${operand}_held[i] = ${operand:pack(operand:repeated("@[@_rows[i]]"))};
            }
        }
% end
        % each_of_batch(function()
        local const uint4 *chunk = memory + line_number * ${pitch} + self % ${per_line} * ${passes};
        const int out_row = out_rows[i];
        if (column <= last_column && ${row_of} <= last_row) {
            % put_stored(eight, "column", 8, nil, held)
        }
        % end)
    }
} else {
#pragma nounroll
    for (int line_number = self / 32; line_number < ${lines}; line_number += ${group // 32}) {
        const int row = ${row_of};
        local const ${result_type.storage} *results =
            (local const ${result_type.storage} *)(memory + line_number * ${pitch});
        % locate_row("row")
        % find_rows()
#pragma unroll ${math.min(tile.columns // 32, 4)}
        for (int at = lane; at < ${tile.columns}; at += 32) {
            if (first_column + at <= last_column && row <= last_row) {
                % put_stored("results[at]", "first_column + at", 1)
            }
        }
    }
}
