% -- Declares the terms of the tile's part of the sum.
% takes()
const int first_term = part * job.part_terms;
const int end_term = min(job.result.terms, first_term + job.part_terms);
