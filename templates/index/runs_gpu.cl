// A work-item takes a few neighbouring pixels. If none needs a check, they share their loads and are stored as vectors.
% takes(family, lanes, is_fast)
% declare_scope()
% local root, at, inner = family.root, coordinates(family.root), stages.inner_place(family.root)
% local function at_lane(lane, channel)
%   return util.merged(at, { [root.channel or 0] = channel, [inner] = ("(%s)"):format(plus("first", lane)) })
% end
% local function write_lanes()
%   for lane = 0, lanes - 1 do
%     for _, output in ipairs(outputs) do
${output.storage} ${output}_pixel${lane}[${channels(root)}];
%     end
${compute(root, at_lane(lane), "true", listed(outputs, "@_pixel" .. lane))};
%   end
%   for _, output in ipairs(outputs) do
%     include("index/store_lanes.cl", { output = output, root = root, lanes = lanes, inner = inner, at_lane = at_lane })
%   end
return;
% end
% kernel(function()
    const uint unit = job.first + group_number() * GROUP + item_number();
    if (unit >= job.end) {
        return;
    }
    % locate_run()
    const int first = run * ${lanes};
    const int end = min(first + ${lanes}, (int)${root.extents[inner] or 1});
    % if is_fast then
    if (end - first == ${lanes} && ${inside(root, at_lane(0))} && ${inside(root, at_lane(lanes - 1))}) {
        % if lined then
        ${lined.type.storage} line[${channels(lined) * lanes}];
        %   fill_own_line("first", lanes)
        % end
        % write_lanes()
    }
    %   if stages.margin(root) then
    if (end - first == ${lanes} && ${in_margin("first", "end - 1")}) {
        here.in_margin = true;
        % write_lanes()
    }
    %   end
    % end
#pragma nounroll
    % write_pixels("first", "end", "false")
% end)
