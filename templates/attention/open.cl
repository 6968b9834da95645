% -- Finds the scale of the scores, and the end of the keys that any of the tile's queries sees.
% -- Reads: first_row. Declares: given_scale, scale, end_key.
% takes()
const float given_scale = ${own_param(1)};
const float scale = given_scale != 0 ? given_scale : 1 / sqrt((float)max(job.head_dim, 1));
const int end_key = job.is_causal ? min(first_row + job.result.tile_rows, job.keys) : job.keys;
