% -- A formula's sizes and parameters.
% -- Reads: s. Declares each one's name, with _ after it.
% takes(spelling)
% for _, constant in ipairs(spelling:constants()) do
const ${constant.storage} ${constant.label}_ = ${constant.value};
% end
