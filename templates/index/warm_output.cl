% -- Starts to fetch the output's element at an offset from the line's first.
% -- Reads: s. Declares nothing.
% takes(offset)
fetch_ahead(s->line_target + ${offset});
