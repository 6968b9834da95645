% -- The largest of each segment, in one part of a row.
% takes(type_of, segment, per_part)
% local load_logits = use("load_logits", "library/load_logits.cl", { type = type_of.logits, lanes = 16 })
const int end = min((part + 1) * ${per_part}, (n + ${segment - 1}) / ${segment});
for (int number = part * ${per_part} + self; number < end; number += GROUP) {
% for v = 0, 1 do
    const float16 values${v} = ${load_logits}(&LOGITS(0), &LOGITS(1) - &LOGITS(0), n, number * ${segment} + ${16 * v});
% end
    const float16 sixteen = ${larger("values0", "values1")};
    const float8 eight = ${larger("sixteen.lo", "sixteen.hi")};
    const float4 four = ${larger("eight.lo", "eight.hi")};
    const float2 two = ${larger("four.lo", "four.hi")};
    PEAKS(number) = ${larger("two.lo", "two.hi")};
}
