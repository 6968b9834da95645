% -- Declares a formula's sizes and parameters.
% takes(spelling)
% for _, constant in ipairs(spelling:constants()) do
const ${constant.storage} ${constant.label}_ = ${constant.value};
% end
