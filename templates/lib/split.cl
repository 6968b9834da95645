% -- Splits `count` elements into whole vectors and those around them.
% -- Declares: head and body_end, between which the vectors lie; first and end, of the work-item's own.
% takes(out, count, is_dense, run)
% local to_boundary = ("min(%s, %s(out))"):format(count, out:memory("to_boundary"))
const uint head = ${is_dense and ("%s ? %s : 0"):format(is_dense, to_boundary) or to_boundary};
const uint body_end = head + (${count} - head) / ${out.lanes} * ${out.lanes};
const uint first = head + (group_number() * (GROUP * ${run}) + item_number()) * ${out.lanes};
const uint end = min(body_end, first + GROUP * ${run * out.lanes});
