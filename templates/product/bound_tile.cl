% -- Bounds a CPU's tile, and cuts `depth` into equal blocks of whole vectors, each at most `most_k`.
% -- Reads: first_row, first_column. Declares: rows, padded_rows, end_column, blocks, block_k, takes_vectors.
% takes(block_rows, extra_rows, depth, most_k, k_lanes)
const int rows = min(job.result.tile_rows, job.result.rows - first_row);
const int padded_rows = (rows + ${extra_rows + block_rows - 1}) / ${block_rows} * ${block_rows};
const int end_column = min(first_column + job.result.tile_columns, job.result.columns);
const int blocks = (${depth} + ${most_k - 1}) / ${most_k};
const int block_k = ((${depth} + blocks - 1) / blocks + ${k_lanes - 1}) & ~${k_lanes - 1};
const bool takes_vectors = ${takes_vectors(16)};
