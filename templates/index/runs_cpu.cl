// A work-item takes runs along rows. In each it finds the stretch that needs no checks, which the compiler vectorises.
% takes(family, operands, run, unroll, is_fast)
% declare_scope()
% local root, at = family.root, coordinates(family.root)
% local places = stages.loop_places(root)
% local x, width = at[places[#places]] or "i0", root.extents[places[#places]] or 1
% local names = util.map(places, function(place) return at[place] end)
% names[math.max(#names, 1)] = "run"
% kernel(function()
    const uint first_unit = job.first + group_number() * ${unroll};
#pragma nounroll
    for (uint unit = first_unit; unit < min(job.end, first_unit + ${unroll}); unit++) {
        % include("index/unit.cl", { names = names, operands = operands, family = family,
        %   extents = util.map(places, function(place) return root.extents[place] end) })
        const int first = run * ${run};
        const int end = min(first + ${run}, (int)${width});
        % if is_fast then
        int low = first, high = end;
        for (int ${x} = low; ${x} < high && !${inside(root, at)}; ${x}++) {
            low++;
        }
        for (int ${x} = high - 1; ${x} >= low && !${inside(root, at)}; ${x}--) {
            high--;
        }
        %   if not stages.has_loops(root) then
#pragma clang loop vectorize(assume_safety) interleave_count(1)
        %   end
        for (int ${x} = low; ${x} < high; ${x}++) {
            % include("index/write.cl", { root = root, is_inside = "true" })
        }
#pragma nounroll
        for (int rest = first; rest < end - (high - low); rest++) {
            const int ${x} = rest < low ? rest : rest + (high - low);
            % include("index/write.cl", { root = root, is_inside = "false" })
        }
        % else
#pragma nounroll
        for (int ${x} = first; ${x} < end; ${x}++) {
            % include("index/write.cl", { root = root, is_inside = "false" })
        }
        % end
    }
% end)
