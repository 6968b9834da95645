% local type, kept = family.output, profile.unroll
% local real = type.compute
% local R, V = real.storage, vector(real, lanes)
% local function exponential(x, n) return use("exponential_" .. vector(real, n), "softmax/exponential.cl", { type = real, lanes = n, coarse = type.size < 4 }) .. "(" .. x .. ")" end
% local function result(x, n) return family.logarithm and x .. " - norm" or exponential(x, n) .. " * norm" end
% local loaded, one = decode(load("row + v * " .. lanes, type, lanes, "v > 0 && v + 1 < vectors"), type, lanes), decode("row[e]", type, 1)
% local function put(value) return store("out + out_at + v * " .. lanes, encode(value, real, type, lanes), type, lanes) end
% local function each_kept()
%   if serial then
#pragma unroll 2
        for (uint k = 0; k < min(vectors, ${kept}u); k++) {
            const uint v = k;
%   else
#pragma unroll
        for (uint k = 0; k < ${kept}; k++) {
            const uint v = member + k * team;
            if (v >= vectors) {
                break;
            }
%   end
% end
% local each_other = ("for (uint v = member + team * %d; v < vectors; v += team) {"):format(kept)
% local each_tail = ("for (uint e = vectors * %d + member; e < length; e += team) {"):format(lanes)
% -- Combines the lanes of `lanes_name` and each member's `name`, and gives all members the result.
% local function share(name, join)
%   local width, from = lanes // 2, name .. "_lanes"
%   while width >= 1 do
        const ${vector(real, width)} ${name}${width} = ${join(from .. ".lo", from .. ".hi")};
%     from, width = name .. width, width // 2
%   end
        ${name} = ${join(name, from)};
%   if not serial then
        shared_${name}[item_number()] = ${name};
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint width = team / 2; width > 0; width /= 2) {
            if (member < width) {
                shared_${name}[item_number()] = ${name} = ${join(name, ("shared_%s[item_number() + width]"):format(name))};
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        ${name} = shared_${name}[item_number() - member];
%   end
% end
% local function larger(a, b) return ("%s > %s ? %s : %s"):format(b, a, b, a) end
// Contiguous rows. Each team member keeps its first ${kept} vectors, so a row that fits is read once.
% include("common/entry.cl", { job = "kiln_reduce_job" })
% if serial then
    const uint member = 0, team = 1, length = job.length;
#pragma nounroll
    for (uint task = group_number() * job.batch; task < min(job.tasks, (group_number() + 1) * job.batch); task++) {
% else
    local ${R} shared_largest[GROUP], shared_sum[GROUP];
    const uint team = 1 << job.team_shift, member = item_number() & (team - 1);
    const uint task = group_number() * (GROUP >> job.team_shift) + (item_number() >> job.team_shift);
    const uint length = task < job.tasks ? job.length : 0;
    {
% end
        % include("common/locate.cl", { index = "task", to = "_at", walk = "kept", levels = 6, declare = true })
        global const ${type.storage} *row = in1 + in1_at;
        const uint vectors = length / ${lanes};
        ${V} kept[${kept}], largest_lanes = -INFINITY, sum_lanes = 0, error = 0;
        ${R} largest = -INFINITY, sum = 0;

% if not serial then
        if (vectors >= team * ${kept} && ${memory("is_aligned", type, lanes)}(row)) {
%   for k = 0, kept - 1 do
            const ${vector(type, lanes)} raw${k} = ((global const ${vector(type, lanes)} *)row)[member + team * ${k}];
%   end
%   for k = 0, kept - 1 do
            kept[${k}] = ${decode("raw" .. k, type, lanes)};
            largest_lanes = ${larger("largest_lanes", "kept[" .. k .. "]")};
%   end
        } else
% end
% each_kept()
% -- A CPU reads the row again from its cache sooner than it stores a decoded copy.
            ${serial and "const " .. V .. " x" or "kept[k]"} = ${loaded};
            largest_lanes = ${larger("largest_lanes", serial and "x" or "kept[k]")};
        }
        ${each_other}
            const ${V} x = ${loaded};
            largest_lanes = ${larger("largest_lanes", "x")};
        }
#pragma nounroll
        ${each_tail}
            largest = ${larger("largest", one)};
        }
% share("largest", larger)

% each_kept()
            const ${V} x = ${serial and loaded or "kept[k]"} - largest, term = ${exponential("x", lanes)};
            kept[k] = ${family.logarithm and "x" or "term"};
            sum_lanes += term;
% if serial then
            // This pass touches no memory, so the output and the next row can be on their way.
            fetch_ahead(out + out_at + v * ${lanes});
            fetch_ahead(row + in1_info.delta[0] + v * ${lanes});
% end
        }
#pragma nounroll
        ${each_other}
            const ${V} term = ${exponential(loaded .. " - largest", lanes)} - error;
            const ${V} rounded = sum_lanes + term;
            error = rounded - sum_lanes - term;
            sum_lanes = rounded;
        }
#pragma nounroll
        ${each_tail}
            sum += ${exponential(one .. " - largest", 1)};
        }
% share("sum", function(a, b) return a .. " + " .. b end)

        const ${R} norm = ${family.logarithm and "log(sum)" or "1 / sum"};
% each_kept()
            ${put(family.logarithm and "kept[k] - norm" or "kept[k] * norm")};
        }
#pragma nounroll
        ${each_other}
            ${put(result("(" .. loaded .. " - largest)", lanes))};
        }
#pragma nounroll
        ${each_tail}
            out[out_at + e] = ${encode(result("(" .. one .. " - largest)", 1), real, type, 1)};
        }
    }
}
