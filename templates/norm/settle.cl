% -- Moves a short sum into a long one, and leaves behind what rounding takes off. A plain sum of many like values is
% -- biased, and a norm of small variance magnifies that.
% -- Declares: next. Sets NAME and NAME_settled, whose sum is the total.
% takes(name, lanes)
const ${sum_type(lanes)} next = ${name}_settled + ${name};
${name} = isinf(next) ? (${sum_type(lanes)})0 : ${name} - (next - ${name}_settled);
${name}_settled = next;
