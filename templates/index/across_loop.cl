% -- The loop over one axis of a reduction's `across`, with those of the later axes inside it. In a SIMD batch, the
% -- innermost loop runs along the row.
% -- Reads and sets what across.cl declares. Declares nothing.
% takes(stage, formatter, at, is_batched, level)
% local axes = stage.formula.across
% local inner = { stage = stage, formatter = formatter, at = at, is_batched = is_batched, level = level + 1 }
% if axes[level] then
%   local i = axes[level].label .. "_"
%   if stages.is_unrolled(stage) then
#pragma unroll
%   elseif level == #axes and not on_cpu then
#pragma unroll 4
%   end
for (int ${i} = 0; ${i} < (int)${stage.across[level]}; ${i}++) {
    % if not is_batched then
    %   add_lets(formatter, level, false)
    % end
    % include("index/across_loop.cl", inner)
}
% elseif is_batched then
%   local x = at[stages.inner_place(stage)]
#pragma clang loop vectorize(assume_safety) vectorize_width(16) interleave_count(1)
for (int ${x} = first; ${x} < end; ${x}++) {
    % for each_level = 0, #axes do
    %   add_lets(formatter, each_level, false)
    % end
    % include("index/add_terms.cl", inner)
}
count++;
% else
%   include("index/add_terms.cl", inner)
count++;
% end
