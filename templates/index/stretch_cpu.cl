% -- Writes some pixels of a row. The compiler vectorises those that need no checks, and a pad's margins.
% -- Reads: first, end, and what unit.cl declares. Declares: low, high.
% takes(root)
% local at, inner = coordinates(root), stages.inner_place(root)
% local x, margin = at[inner] or "i0", stages.margin(root)
% local function vectorised(from, to, is_simple)
%   if is_simple or not stages.has_loops(root) then
#pragma clang loop vectorize(assume_safety) interleave_count(1)${is_simple and " vectorize_width(16)" or ""}
%   end
%   write_pixels(from, to, "true")
% end
int low = ${margin and in_margin("first", "end - 1") .. " ? end : " or ""}first, high = end;
for (int ${x} = low; ${x} < high && !${inside(root, at)}; ${x}++) {
    low++;
}
for (int ${x} = high - 1; ${x} >= low && !${inside(root, at)}; ${x}--) {
    high--;
}
if (low < high) {
    % if lined or batched then
    %   fill_own_line("low", "high - low")
    % end
    % if lined == root then
    %   include("index/copy_line.cl", { root = root, pitch = line_pitch(root, line_length) })
    % else
    %   vectorised("low", "high", lined or batched)
    % end
}
% -- A line checks its own reads, so only pads can leave pixels over.
% local needs_checks = not lined or #stages.pads(root) > (margin and 1 or 0)
% if margin or needs_checks then
#pragma nounroll
for (int side = 0; side < 2; side++) {
    const int from = side ? high : first, to = side ? end : low;
    % if margin then
    if (${needs_checks and in_margin("from", "to - 1") or "from < to"}) {
        here.in_margin = true;
        % vectorised("from", "to", true)
        here.in_margin = false;
        continue;
    }
    % end
    % if needs_checks then
#pragma nounroll
    %   write_pixels("from", "to", "false")
    % end
}
% end
