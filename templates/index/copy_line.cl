% -- Copies the root's line, from `low` to `high`, to the output.
% takes(root, pitch)
% local output, type = outputs[1], root.type
% local lanes = 16
% local at = util.merged(coordinates(root), { [root.line.along] = "low", [root.channel or 0] = "plane" })
% local function copy(offset)
%   return store("to + " .. offset, peek("from + " .. offset, type, lanes), type, lanes)
% end
const int count = (high - low) * ${depth(root)};
for (int plane = 0; plane < ${planes(root)}; plane++) {
    global ${type.storage} *to = &${place(output.name, output.form, at)};
    ${type.storage} *from = line + plane * ${pitch};
    for (int i = 0; i < count - ${lanes}; i += ${lanes}) {
        ${copy("i")};
    }
    if (count >= ${lanes}) {
        ${copy("count - " .. lanes)};
        continue;
    }
#pragma clang loop vectorize(disable) unroll(disable)
    for (int i = 0; i < count; i++) {
        to[i] = from[i];
    }
}
