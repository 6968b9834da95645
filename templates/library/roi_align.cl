% -- Pools a block of channels over the bins of one box. A sample that is over a pixel outside the map counts as 0.
% takes(type_of, channels, combine, half_pixel)
% local T, run = type_of.maps.storage, on_cpu and channels or 1
% local AXES = { { "x", 0, "width", "w" }, { "y", 1, "height", "h" } }
const long owner = OWNERS(box);
const bool has_map = owner >= 0 && owner < n && h > 0 && w > 0;
% for _, axis in ipairs(AXES) do
%   local name, corner, bins = table.unpack(axis)
const ${T} start_${name} = BOXES(box, ${corner}) * scale - ${half_pixel and "0.5f" or 0};
const ${T} side_${name} = BOXES(box, ${corner + 2}) * scale - ${half_pixel and "0.5f" or 0} - start_${name};
const ${T} bin_${name} = ${(half_pixel and "side_@" or "fmax(side_@, 1)"):gsub("@", name)} / ${bins};
const ${T} count_${name} = samples > 0 ? samples : fmax(ceil(bin_${name}), 0);
const ${T} step_${name} = bin_${name} / count_${name};
% end
const int block_channels = min(c - block * ${channels}, ${channels}), runs = (block_channels + ${run - 1}) / ${run};
for (int task = self; task < height * width * runs; task += GROUP) {
    const int y = task / runs / width, x = task / runs % width, first = block * ${channels} + task % runs * ${run};
    const int used = min(c - first, ${run});
% for _, axis in ipairs(AXES) do
%   local name, extent = axis[1], axis[4]
    const ${T} from_${name} = start_${name} + ${name} * bin_${name};
    // A box may be far larger than the map, and only the samples near the map take time.
    const ${T} skipped_${name} = samples > 0 ? 0 : fmax(floor((-2 - from_${name}) / step_${name}), 0);
    const int taken_${name} = fmin(count_${name} - skipped_${name}, (${T})(samples > 0 ? samples : 2 * ${extent} + 12));
% end
    const bool skips = taken_x < count_x || taken_y < count_y;
    ${T} totals[${run}];
    for (int k = 0; k < ${run}; k++) {
        totals[k] = ${combine == "max" and "has_map && !skips && taken_x > 0 && taken_y > 0 ? -INFINITY : 0" or 0};
    }
    for (int i = 0; has_map && i < taken_y; i++) {
        for (int j = 0; j < taken_x; j++) {
% for place, axis in ipairs(AXES) do
%   local name, extent = axis[1], axis[4]
            const ${T} at_${name} = from_${name} + (skipped_${name} + ${({ "j", "i" })[place]} + 0.5f) * step_${name};
            const ${T} near_${name} = fmin(fmax(at_${name}, 0), (${T})(${extent} - 1));
            const int ${name}0 = near_${name}, ${name}1 = min(${name}0 + 1, ${extent} - 1);
            const ${T} part_${name} = near_${name} - ${name}0;
% end
            const bool is_near = at_x >= -1 && at_x <= w && at_y >= -1 && at_y <= h;
            for (int k = 0; k < used; k++) {
                const ${T} a = (1 - part_y) * (1 - part_x) * MAPS(owner, first + k, y0, x0);
                const ${T} b = (1 - part_y) * part_x * MAPS(owner, first + k, y0, x1);
                const ${T} d = part_y * (1 - part_x) * MAPS(owner, first + k, y1, x0);
                const ${T} e = part_y * part_x * MAPS(owner, first + k, y1, x1);
% if combine == "max" then
                totals[k] = fmax(totals[k], is_near ? fmax(fmax(a, b), fmax(d, e)) : 0);
% else
                totals[k] += is_near ? a + b + d + e : 0;
% end
            }
        }
    }
    for (int k = 0; k < used; k++) {
        POOLED(box, first + k, y, x) = totals[k]${combine == "mean" and " / fmax(count_x * count_y, 1)" or ""};
    }
}
