% -- A CPU's loop over whole vectors of one row.
% -- Reads: count, left, stream, NAME_at and, in a move, in1_ahead. Declares: to, stop, and each input's NAME_from,
% -- NAME_stride and NAME_repeated.
% takes(step, out, inputs, moves, profile)
% local lanes = out.lanes
global ${out.storage} *to = out + out_at;
global ${out.storage} *const stop = to + count * ${lanes};
% for _, input in ipairs(inputs) do
global const ${input.storage} *${input}_from = ${input} + ${input}_at;
const int ${input}_stride = (int)${input}_info.delta[0] * ${lanes};
const ${input.vector} ${input}_repeated = *${input}_from;
% end
% if moves then
if (in1_stride < 0) {
    // Hardware follows rising addresses best, so the rows to come are fetched front to back.
    const long rising = (int)job.row_length - 2 * left + 1 + in1_ahead;
    global const ${out.storage} *ahead = in1_from + (in1_ahead ? rising : ${-profile.prefetch_bytes // out.size});
    const int ahead_stride = in1_ahead ? ${lanes} : ${-lanes};
#pragma nounroll
    for (in1_from -= ${lanes - 1}; to < stop; to += ${lanes}, in1_from -= ${lanes}, ahead += ahead_stride) {
        fetch_ahead(ahead);
        ${out:store("to", apply(step, lanes, reversed(inputs[1]:load("@_from"), lanes)), "stream")};
    }
}
% end
% -- A plain product gets a copy of the loop, from which the compiler can drop the tests of the scale.
% local cases = step.takes_scale and out.type.class == "integer" and { "plain", "scaled" } or { "any" }
% branches(cases, function() return "job.scale.kind == KILN_SCALE_ONE && !job.scale.saturate" end, function()
#pragma nounroll
for (; to < stop; to += ${lanes}) {
% for _, input in ipairs(inputs) do
    const ${input.vector} ${input}_lanes = ${input}_stride ? ${input:load("@_from")} : ${input}_repeated;
    fetch_ahead(${input}_from + ${moves and input:with("@_ahead") or profile.prefetch_bytes // input.size});
    ${input}_from += ${input}_stride;
% end
    ${out:store("to", apply(step, lanes, listed(inputs, "@_lanes")), "stream")};
}
% end)
