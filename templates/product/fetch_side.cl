% -- Fetches a work-item's chunks `i` of one side, for the terms from `start`. What is past the sum or the image is 0.
% -- `whole(offset, is_there)` takes an aligned chunk, and `gathered(vector)` one that was read an element at a time.
% -- Where that is rare, `single(value)` takes each `lane` in turn instead, which spares registers.
% takes(side, start, whole, gathered, single)
% local name, operand, lanes = side.name, side.operand, side.lanes
% local function each_chunk(body)
#pragma unroll
    for (int i = 0; i < ${side.count}; i++) {
        % body()
    }
% end
% local function keep(value)
%   if single then
%     return single(value)
%   end
    raw[i][lane] = ${value};
% end
% local function each_lane(body)
%   if not single then
    ${operand.storage} raw[${side.count}][${lanes}];
%   end
#pragma ${single and "nounroll" or "unroll"}
    for (int lane = 0; lane < ${lanes}; lane++) {
        % body()
    }
%   if not single then
%     each_chunk(function() gathered(build(operand.type, lanes, "raw[i][#]")) end)
%   end
% end
% local is_inside = " & ((uint)(top[i] + down) < (uint)job.y.source) & ((uint)(left[i] + right) < (uint)job.x.source)"
% local is_there = "(term < end_term)" .. (name == "input" and has_window and is_inside or "")
% local shift = name == "input" and "input_shift" or "weight_shift"
% if side.is_deep then
const int ${name}_term = ${start} + ${name}_chunk * ${lanes};
if (${name}_is_aligned && (${name}_term + ${lanes} <= end_term || ${name}_term >= end_term)) {
    const int term = ${name}_term;
    % include("product/split_term.cl", { term = "term" })
    % each_chunk(function()
    %   whole(("%s_at[i] + %s"):format(name, name == "input" and has_window and shift or "term"), is_there)
    % end)
} else {
    % each_lane(function()
        const int term = ${name}_term + lane;
        % include("product/split_term.cl", { term = "term" })
        % each_chunk(function()
        %   keep(("%s ? %s[%s_at[i] + %s] : 0"):format(is_there, operand, name, shift))
        % end)
    % end)
}
% else
if (weights_is_aligned) {
    % each_chunk(function()
        const int term = ${start} + weights_line + i * ${side.step};
    %   whole(("term * %s + weights_column"):format(stride(operand, "channel")),
    %     is_there .. " & (weights_column <= last_column)")
    % end)
} else {
    % each_lane(function()
        const int column_at = min(weights_column + lane, last_column) * ${stride(operand, "column")};
        % each_chunk(function()
            const int term = ${start} + weights_line + i * ${side.step};
            % include("product/split_term.cl", { term = "term" })
            % keep(("term < end_term ? %s[column_at + weight_shift] : 0"):format(operand))
        % end)
    % end)
}
% end
