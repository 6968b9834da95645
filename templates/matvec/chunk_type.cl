// The input's values for one load of codes, and their sum, which the zero point multiplies.
% takes(lanes, count)
% local F = vector(types.f32, lanes)
typedef struct {
    % include("lib/first_member.cl", { unused = F })
% if quantises then
    ${vector(types.i32, lanes)} ${each(count // 4, "part#")};
    ${F} step;
% else
    ${F} ${each(count, "part#")};
% end
    ${F} total;
} chunk;
