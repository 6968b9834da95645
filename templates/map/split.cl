% -- Splits a job into whole vectors, aligned in the output if `align`, and the elements around them.
const uint head = ${align} ? min(job.count, ${memory("to_boundary", family.output, lanes)}(out)) : 0;
const uint body_end = head + (job.count - head) / ${lanes} * ${lanes};
const uint first = head + (group_number() * (GROUP * ${profile.run}) + item_number()) * ${lanes};
const uint end = min(body_end, first + GROUP * ${profile.run * lanes});
