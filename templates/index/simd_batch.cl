// Reduces neighbouring pixels side by side, since a compiler vectorises only an innermost loop. None needs a check.
% takes(name, stage)
% local formatter = formatter_of(stage)
% local at = util.map(stage.formula.over, function(axis) return axis.label .. "_" end)
INLINE void ${name}(${commas("const scope *s", row_of(stage, at, "const int %s"))}, const int first, const int end,
    simd_batch *batch)
{
    const bool is_inside = true;
    % declare_constants(formatter)
    % include("index/across.cl", { stage = stage, formatter = formatter, at = at, is_batched = true })
    batch->count = count;
}
