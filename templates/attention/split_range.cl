% -- Finds this work-group's part of the keys.
% -- Reads: split, first_key, end_key. Declares: per_split, begin, end.
% takes()
const int per_split = (divide(max(end_key - first_key - 1, 0), job.result.by_split_k) + 16) & ~15;
const int begin = min(first_key + split * per_split, end_key), end = min(begin + per_split, end_key);
