% for _, input in ipairs(family.inputs) do
const ${vector(input.type.compute, lanes)} ${input.name}_value = ${decode(input.name, input.type, lanes, input.name .. "_quant")};
% end
