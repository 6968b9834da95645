% -- Writes one `total` at `row` and `column`, whose image, y and x are known, or else its part of a split sum.
% takes(row, column, total)
if (job.result.parts > 1) {
    *(${partial_at(row, column)}) = ${total};
} else {
    % find_rows()
    % put(settled(total, "y", "x"), column, 1)
}
