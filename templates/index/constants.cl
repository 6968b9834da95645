% -- A formula's sizes and parameters.
% -- Reads: s. Declares each one's name, with _ after it.
% takes(formatter)
% for _, constant in ipairs(formatter:constants()) do
const ${constant.storage} ${constant.label}_ = ${constant.value};
% end
