% -- Finds the row that holds element r, and its part before `stop`.
% -- Reads: NAME_kept, and r, which it moves past that part. Declares: row_start, NAME_at, NAME_row, and the part as
% -- column to high.
% takes(inputs, stop)
% local _, reduced = walks(limits.KILN_FAST_RANK)
const uint row_start = divide(r, job.by_row_length) * job.row_length;
% locate(reduced, inputs, "row_start", "_at")
% for _, input in ipairs(inputs) do
global const ${input.storage} *${input}_row = ${input} + ${input}_kept + ${input}_at;
% end
const uint high = min(job.row_length, ${stop} - row_start);
uint column = r - row_start;
r = row_start + high;
