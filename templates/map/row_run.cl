% -- The serial kernel's loop over `count` whole vectors of one row.
global ${family.output.storage} *to = out + out_at;
global ${family.output.storage} *const stop = to + count * ${lanes};
% for _, input in ipairs(inputs) do
global const ${input.type.storage} *${input.name}_from = ${input.name} + ${input.name}_at;
const int ${input.name}_step = (int)${input.name}_info.delta[0] * ${lanes};
const ${vector(input.type, lanes)} ${input.name}_repeated = *${input.name}_from;
% end
% if family.moves then
if (in1_step < 0) {
    // Hardware follows rising addresses best, so the rows to come are fetched front to back.
    global const ${family.output.storage} *ahead = in1_from + (in1_ahead ? (int)job.inner - 2 * left + 1 + in1_ahead : ${-2048 // family.output.size});
    const int ahead_step = in1_ahead ? ${lanes} : ${-lanes};
#pragma nounroll
    for (in1_from -= ${lanes - 1}; to < stop; to += ${lanes}, in1_from -= ${lanes}, ahead += ahead_step) {
        fetch_ahead(ahead);
        ${store("to", reversed(load("in1_from", family.output, lanes), lanes), family.output, lanes, "stream")};
    }
}
% end
#pragma nounroll
for (; to < stop; to += ${lanes}) {
% for _, input in ipairs(inputs) do
%   local x = input.name
    const ${vector(input.type, lanes)} ${x}_lanes = ${x}_step ? ${load(x .. "_from", input.type, lanes)} : ${x}_repeated;
%   if family.moves then
    fetch_ahead(${x}_from + ${x}_ahead);
%   end
    ${x}_from += ${x}_step;
% end
    ${store("to", apply(family, lanes, listed(inputs, "@_lanes")), family.output, lanes, "stream")};
}
