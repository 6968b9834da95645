// What a prologue reads for some neighbouring channels.
% takes(name, operand, lanes)
INLINE ${operand.vector} ${name}(global const ${operand.storage} *first, const long stride)
{
% if lanes == 1 then
    return *first;
% elseif on_cpu then
    return stride == 1 ? ${operand:load("first")} : ${operand:build("first[# * stride]")};
% else
    if (stride == 1 && ${operand:memory("is_aligned")}(first)) {
        return ${operand:load_aligned("first")};
    }
    return ${gathered(operand, "first, stride", lanes)};
% end
}
