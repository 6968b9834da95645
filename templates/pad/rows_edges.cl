% -- Writes the elements of a dense output that no whole vector covers.
% -- Reads: width, head, body_end. Declares nothing.
% takes(rank, stride)
% each_edge("job.count", function()
    const uint edge_row = divide(i, job.by_size[0]);
    const int position = (int)job.origin[0] + (int)(i - edge_row * width);
    int row;
    % find_row("row", "edge_row", rank)
    out[i] = ${element_at(find_source("row", "position", stride))};
% end)
