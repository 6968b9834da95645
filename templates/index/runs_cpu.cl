// A work-item takes runs along rows. With a line, it takes the same columns of each run before it goes on to the next.
% takes(family, run, unroll, is_fast)
% declare_scope()
% local root = family.root
% local width = root.extents[stages.inner_place(root)] or 1
% local function each_unit(first, length)
#pragma nounroll
for (uint unit = first_unit; unit < min(job.end, first_unit + ${unroll}); unit++) {
    % locate_run()
    const int first = ${first};
    const int end = min(min(first + ${length}, (run + 1) * ${run}), (int)${width});
    % if is_fast then
    %   include("index/stretch_cpu.cl", { root = root })
    % else
#pragma nounroll
    %   write_pixels("first", "end", "false")
    % end
}
% end
% kernel(function()
    const uint first_unit = job.first + group_number() * ${unroll};
    % if lined or batched then
    %   if lined then
    ${lined.type.storage} line[${planes(lined) * line_pitch(lined, line_length)}] __attribute__((aligned(64)));
    %   else
    simd_batch batch __attribute__((aligned(64)));
    %   end
    const scope sized = {${each(family.size_count, ".size# = job.sizes[#], ", "")}.in_margin = false};
    const scope *const s = &sized;
    %   if has_memo(lined) then
    ${line_function(lined)}_memo memo;
    memo.end = -1;
    %   end
    const int length = ${has_memo(lined) and line_function(lined) .. "_length(s)" or line_length};
    for (int skipped = 0; skipped < min(${run}, (int)${width}); skipped += length) {
        % each_unit(("run * %d + skipped"):format(run), "length")
    }
    % else
    %   each_unit("run * " .. run, run)
    % end
% end)
