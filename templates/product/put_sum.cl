% -- Writes one `total` at `row` and `column`: as a result, or as a partial sum if k is split.
% -- Reads: image, y, x, item, split. Declares nothing.
% takes(row, column, total)
if (job.result.split_k > 1) {
    *(${partial_at(row, column)}) = ${total};
} else {
    % find_rows()
    % put(settled(total), column, 1)
}
