% -- Gives each work-item the combination of the work-group's values of a variable. `combine(a, b)` formats it.
% -- Reads: self, and `shared`, which is local and has GROUP + 16 of the variable's type. Declares nothing.
% takes(variable, shared, combine)
% if not on_cpu then
${shared}[self] = ${variable};
barrier(CLK_LOCAL_MEM_FENCE);
if (self < 16) {
#pragma unroll
    for (int other = 16; other < GROUP; other += 16) {
        ${variable} = ${combine(variable, shared .. "[self + other]")};
    }
    ${shared}[GROUP + self] = ${variable};
}
barrier(CLK_LOCAL_MEM_FENCE);
${variable} = ${shared}[GROUP];
#pragma unroll
for (int other = 1; other < min(GROUP, 16); other++) {
    ${variable} = ${combine(variable, shared .. "[GROUP + other]")};
}
% end
