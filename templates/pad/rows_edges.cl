% -- The elements of pad.rows' output that no whole vector covers. Reads width.
% takes()
% each_edge("job.count", function()
    const uint edge_row = divide(i, job.by_size[0]);
    const int position = (int)job.origin[0] + (int)(i - edge_row * width);
    out[i] = find_element(job, in1, find_row(job, in1_info, edge_row), position);
% end)
