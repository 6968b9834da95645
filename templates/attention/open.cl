% -- Finds the scale of the scores, and the keys that any of the tile's queries sees. `keys` are in use, and `past` of
% -- them come before the first query. Query i sees none after i + `latest`.
% -- Reads: first_row. Declares: given_scale, scale, keys, past, latest, first_key, end_key.
% takes(all_queries)
% local first_query = all_queries and "0" or "first_row"
% local queries = all_queries and "job.result.width" or "job.result.tile_rows"
const float given_scale = ${own_param(1)};
const float scale = given_scale != 0 ? given_scale : 1 / sqrt((float)max(job.head_dim, 1));
% if has_cache then
const int keys = clamp(*in4, 0, job.keys), past = max(keys - job.result.width, 0);
% else
const int keys = job.keys, past = 0;
% end
const int latest = job.is_causal ? past : keys;
const int first_key = ${window and ("max(%s + past - %d, 0)"):format(first_query, window - 1) or 0};
const int end_key = min(${first_query} + ${queries}, keys - latest) + latest;
