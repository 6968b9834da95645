% -- Stores `result` as one vector at out_at where `is_contiguous` holds, and otherwise lane by lane at out_offsets.
% takes(out, is_contiguous)
if (${is_contiguous}) {
    ${out:store("@ + @_at", "result", "job.stream")};
} else {
    // Without volatile, Intel's CPU compiler merges these stores with the vector one.
    volatile global ${out.storage} *const each = out;
% for l = 0, out.lanes - 1 do
    each[${lane("out_offsets", l, out.lanes)}] = ${lane("result", l, out.lanes)};
% end
}
