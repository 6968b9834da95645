% local type, kept = family.output, profile.unroll
% local real = type.compute
% local R, V = real.storage, vector(real, lanes)
% local function exponential(x, n) return softmax_term(family, x, n) end
% local function result(x, n) return family.logarithm and x .. " - norm" or exponential(x, n) .. " * norm" end
% local loaded, one = decode(load("row + v * " .. lanes, type, lanes, "v > 0 && v + 1 < vectors"), type, lanes), decode("row[e]", type, 1)
% local function put(value) return store("out + out_at + v * " .. lanes, encode(value, real, type, lanes), type, lanes) end
% local function each_kept()
#pragma unroll
    for (uint k = 0; k < ${kept}; k++) {
        const uint v = member + k * team;
        if (v >= vectors) {
            break;
        }
% end
% local each_other = ("for (uint v = member + team * %d; v < vectors; v += team) {"):format(kept)
% local each_tail = ("for (uint e = vectors * %d + member; e < length; e += team) {"):format(lanes)
% -- Combines the lanes of `lanes_name` and each member's `name`, and gives all members the result.
% local function share(name, join)
    % include("softmax/across_lanes.cl", { name = name })
    ${name} = ${join(name, name .. "1")};
    shared_${name}[item_number()] = ${name};
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint width = team / 2; width > 0; width /= 2) {
        if (member < width) {
            shared_${name}[item_number()] = ${name} = ${join(name, ("shared_%s[item_number() + width]"):format(name))};
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    ${name} = shared_${name}[item_number() - member];
% end
// Contiguous rows. Each team member keeps its first ${kept} vectors, so a row that fits is read once.
% include("common/entry.cl", { job = "kiln_reduce_job" })
    local ${R} shared_largest[GROUP], shared_sum[GROUP];
    const uint team = 1 << job.team_shift, member = item_number() & (team - 1);
    const uint task = group_number() * (GROUP >> job.team_shift) + (item_number() >> job.team_shift);
    const uint length = task < job.tasks ? job.length : 0;
    % include("common/locate.cl", { index = "task", to = "_at", walk = "kept", levels = 6, declare = true })
    global const ${type.storage} *row = in1 + in1_at;
    const uint vectors = length / ${lanes};
    ${V} kept[${kept}], largest_lanes = -INFINITY, sum_lanes = 0, error = 0;
    ${R} largest = -INFINITY, sum = 0;

    if (vectors >= team * ${kept} && ${memory("is_aligned", type, lanes)}(row)) {
% for k = 0, kept - 1 do
        const ${vector(type, lanes)} raw${k} = ((global const ${vector(type, lanes)} *)row)[member + team * ${k}];
% end
% for k = 0, kept - 1 do
        kept[${k}] = ${decode("raw" .. k, type, lanes)};
        largest_lanes = ${larger("largest_lanes", "kept[" .. k .. "]")};
% end
    } else
% each_kept()
        kept[k] = ${loaded};
        largest_lanes = ${larger("largest_lanes", "kept[k]")};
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
        const ${V} x = kept[k] - largest, term = ${exponential("x", lanes)};
        kept[k] = ${family.logarithm and "x" or "term"};
        sum_lanes += term;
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
