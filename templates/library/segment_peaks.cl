% -- The largest of each segment, in one part of a row.
% takes(type_of, segment, per_part)
% local load_segment = use("load_segment", "library/load_segment.cl", { type = type_of.logits, segment = segment })
const int end = min((part + 1) * ${per_part}, (n + ${segment - 1}) / ${segment});
for (int number = part * ${per_part} + self; number < end; number += GROUP) {
    float16 values[${segment // 16}];
    ${load_segment}(&LOGITS(0), &LOGITS(1) - &LOGITS(0), n, number, values);
    const float16 sixteen = ${larger("values[0]", "values[1]")};
    const float8 eight = ${larger("sixteen.lo", "sixteen.hi")};
    const float4 four = ${larger("eight.lo", "eight.hi")};
    const float2 two = ${larger("four.lo", "four.hi")};
    PEAKS(number) = ${larger("two.lo", "two.hi")};
}
