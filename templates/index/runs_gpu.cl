// A work-item takes a few neighbouring pixels. If none needs a check, they share their loads and are stored as vectors.
% takes(family, operands, lanes, is_fast)
% declare_scope()
% local root, at = family.root, coordinates(family.root)
% local places = stages.loop_places(root)
% local inner = places[#places]
% local x, width = at[inner] or "i0", root.extents[inner] or 1
% local names = util.map(places, function(place) return at[place] end)
% names[math.max(#names, 1)] = "run"
% local function at_lane(lane, channel)
%   return util.merged(at, { [root.channel or 0] = channel, [inner or 0] = ("(%s)"):format(plus("first", lane)) })
% end
% kernel(function()
    const uint unit = job.first + group_number() * GROUP + item_number();
    if (unit >= job.end) {
        return;
    }
    % include("index/unit.cl", { names = names, operands = operands, family = family,
    %   extents = util.map(places, function(place) return root.extents[place] end) })
    const int first = run * ${lanes};
    const int end = min(first + ${lanes}, (int)${width});
    % if is_fast then
    if (end - first == ${lanes} && ${inside(root, at_lane(0))} && ${inside(root, at_lane(lanes - 1))}) {
    %   for lane = 0, lanes - 1 do
    %     for _, output in ipairs(outputs) do
        ${output.storage} ${output}_pixel${lane}[${channels(root)}];
    %     end
        ${compute(root, at_lane(lane), "true", listed(outputs, "@_pixel" .. lane))};
    %   end
    %   for _, output in ipairs(outputs) do
        % include("index/store_lanes.cl", { output = output, root = root, lanes = lanes, inner = inner or 0, at_lane = at_lane })
    %   end
        return;
    }
    % end
#pragma nounroll
    for (int ${x} = first; ${x} < end; ${x}++) {
        % include("index/write.cl", { root = root, is_inside = "false" })
    }
% end)
