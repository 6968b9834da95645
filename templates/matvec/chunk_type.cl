// The input's values for one load of codes, and their sum, which the zero point multiplies.
% takes(lanes, count)
% local F = vector(types.f32, lanes)
typedef struct {
% if quantises then
    ${vector(types.i32, lanes)} parts[${count // 4}];
    ${F} step;
% else
    ${F} parts[${count}];
% end
    ${F} total;
} chunk;
