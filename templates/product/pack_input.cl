% -- Copies `count` of k from each of the tile's rows to `packed`, widened. contiguous[k] tells how many elements lie
% -- side by side from that one on. It skips blank blocks of rows, and `may_skip` those that are read in place.
% -- Reads: k_start, count, padded_rows, is_mostly_contiguous, is_read_in_place[], is_blank[]; for each row input_at[],
% -- top[] and left[]; and for each k input_shifts[], contiguous[], channels_left[], downs[] and rights[].
% -- Declares nothing. Sets packed[].
% takes(input, pitch, tile, may_skip)
% local function keep(lanes, at, value)
    ${use("store_private_x" .. lanes, "product/store_private.cl", { lanes = lanes })}(to + ${at}, ${value});
% end
% local function value_at(offset, channel, lanes)
%   local raw = after_prologue(vector_at(input, offset, lanes), "image", "k_start + " .. channel, lanes)
%   return widened(raw, input, lanes)
% end
% local function copy(lanes, at)
%   keep(lanes, at, value_at("from + " .. at, "k + " .. at, lanes))
% end
for (int i = 0; i < padded_rows; i++) {
% if may_skip or has_window then
%   local block = ("[i / %d]"):format(tile.block_rows)
    if (${may_skip and "is_read_in_place" .. block or "false"}${has_window and " || is_blank" .. block or ""}) {
        i += ${tile.block_rows - 1};
        continue;
    }
% end
    ${SUM} *const row = packed + i * ${pitch};
    const int ahead = input_at[min(i + 2, padded_rows - 1)] - input_at[i];
% if has_prologue then
    % locate_row("min(first_row + i, last_row)")
% end
    const bool is_whole = ${has_whole_window()};
    if (!is_mostly_contiguous) {
#pragma clang loop vectorize(disable) unroll(disable)
        for (int k = 0; k < count; k++) {
            const bool is_inside = is_whole || (${has_tap("downs[k]", "rights[k]")});
            row[k] = is_inside ? ${value_at("input_at[i] + input_shifts[k]", "k", 1)} : 0;
        }
        continue;
    }
    for (int k = 0, length; k < count; k += length) {
        const int from = input_at[i] + input_shifts[k];
        ${SUM} *const to = row + k;
        length = is_whole ? contiguous[k] : min(contiguous[k], channels_left[k]);
        if (!is_whole && !(${has_tap("downs[k]", "rights[k]")})) {
            for (int at = 0; at < length; at += 16) {
                % keep(16, "at", "(" .. SUM16 .. ")0")
            }
        } else if (length >= 16) {
#pragma nounroll
            for (int at = 0; at < length - 16; at += 16) {
                fetch_ahead(in1 + (ahead + from + at));
                % copy(16, "at")
            }
            % copy(16, "length - 16")
        } else if (length >= 8) {
            % copy(8, "0")
            % copy(8, "length - 8")
        } else {
#pragma clang loop vectorize(disable) unroll(disable)
            for (int at = 0; at < length; at++) {
                to[at] = ${value_at("from + at", "k + at", 1)};
            }
        }
    }
}
