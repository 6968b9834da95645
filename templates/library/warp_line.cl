% -- A line of warp, remap or crop_resize, sixteen pixels at a time. Only the taps' loads are not vectors.
% takes(name, stage)
% local formatter, input, image = formatter_of(stage), stage.formula.inputs[1], stage.operands[1]
% local along, count, is_nearest = stage.line.along, channels(stage), input.filter == "nearest"
% local height, width = "(int)" .. image.extents[along - 1], "(int)" .. image.extents[along]
% local taps = filter_taps(input.filter, "t", "-0.75f")
% local side = math.max(#taps, 1)
% -- The taps of one row of bytes come in words, which may reach some pixels further.
% local by_words = image.kind == "memory" and image.type == types.u8
% local words = (side * depth(stage) + 3) // 4
% local reach = by_words and (4 * words + depth(stage) - 1) // depth(stage) or side
% local function tap(row, column, channel) return ("taps[%s][%s][%s]"):format(row, column, channel) end
% -- The sum of `value(tap)` along an axis, each by its weight.
% local function weighted(axis, value)
%   if is_nearest then
%     return "(" .. value(0) .. ")"
%   end
%   local total = ("weight_%s0 * %s"):format(axis, value(0))
%   for index = 1, #taps - 1 do
%     total = ("%s(weight_%s%d, %s, %s)"):format(fast_fma(16), axis, index, value(index), total)
%   end
%   return "(" .. total .. ")"
% end
INLINE ${line_head(name, stage)}
{
    % declare_constants(formatter)
    const bool is_inside = true;
    const int y_ = ${coordinates(stage)[along - 1]};
    float xs[${line_length}] __attribute__((aligned(64))), ys[${line_length}] __attribute__((aligned(64)));
#pragma clang loop vectorize(assume_safety) vectorize_width(16) interleave_count(1)
    for (int x_ = first; x_ < end; x_++) {
% for _, let in ipairs(stage.formula.lets) do
        const ${let.storage} ${let.label}_ = ${formatter:text(let.expr)};
% end
        xs[x_ - first] = at_x_;
        ys[x_ - first] = at_y_;
    }
#pragma clang loop vectorize(disable) unroll(disable)
    for (int i = end - first; i % 16 != 0; i++) {
        xs[i] = xs[i - 1];
        ys[i] = ys[i - 1];
    }
    for (int i = 0; i < end - first; i += 16) {
        float16 fraction_x, fraction_y, taps[${side}][${side}][${count}];
        int16 left = ${split_position(types.f32, 16)}(*(float16 *)(xs + i), &fraction_x);
        int16 top = ${split_position(types.f32, 16)}(*(float16 *)(ys + i), &fraction_y);
        left -= ${is_nearest and "fraction_x >= 0.5f" or -taps[1].offset};
        top -= ${is_nearest and "fraction_y >= 0.5f" or -taps[1].offset};
        int lefts[16] __attribute__((aligned(64))), tops[16] __attribute__((aligned(64)));
        *(int16 *)lefts = left;
        *(int16 *)tops = top;
        const int16 touches = (left > -${side}) & (top > -${side}) & (left < ${width}) & (top < ${height});
% local none = use("none_negative", "lib/none_negative.cl", {})
        if (${none}(left | top | (${width} - ${reach} - left) | (${height} - ${side} - top))) {
            % if by_words then
            %   include("library/warp_words.cl", { stage = stage, side = side, words = words })
            % else
            %   include("library/warp_lanes.cl", { stage = stage, side = side, is_sure = true })
            % end
        } else if (border_ == 0 && ${none}(touches)) {
            % for index = 0, side * side * count - 1 do
            ${tap(index // count // side, index // count % side, index % count)} = ${formatter:fill(input)};
            % end
        } else {
            % include("library/warp_lanes.cl", { stage = stage, side = side, is_sure = false })
        }
% for _, axis in ipairs({ "x", "y" }) do
%   for index, each_tap in ipairs(filter_taps(input.filter, "fraction_" .. axis, "-0.75f")) do
        const float16 weight_${axis}${index - 1} = ${each_tap.weight};
%   end
% end
% include("index/store_pixels.cl", { stage = stage, offset = "i", value = function(k)
%   return weighted("x", function(column) return weighted("y", function(row) return tap(row, column, k) end) end)
% end })
    }
}
