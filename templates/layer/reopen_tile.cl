% -- Finds the tile again for `body`, if it is given `operands` to move. Reads: unit. Declares nothing.
% takes(operands, body)
{
% for _, operand in ipairs(operands or {}) do
    global ${operand.name == "out" and "" or "const "}${operand.storage} *const ${operand}_unmoved = ${operand};
% end
    {
% for _, operand in ipairs(operands or {}) do
        global ${operand.name == "out" and "" or "const "}${operand.storage} *${operand} = ${operand}_unmoved;
% end
% if operands then
        // A compiler cannot know that this is 0, so it keeps nothing of the tile that it found before.
        const uint opaque_zero = (uint)get_global_offset(0);
        % include("layer/find_tile.cl", { operands = operands, unit = "unit + opaque_zero", bands = false })
% end
        % body()
    }
}
