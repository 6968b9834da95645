% local type = family.output
% local real = type.compute
% local V = vector(real, lanes)
% local element = decode(load("in1 + in1_at + r * in1_info.delta[7]", type, lanes), type, lanes)
// Each lane owns a row, at any stride, and reads it three times.
% include("common/entry.cl", { job = "kiln_reduce_job" })
    const uint first = group_number() * GROUP * job.batch + item_number();
#pragma nounroll
    for (uint task = first; task < min(job.tasks, first + GROUP * job.batch); task += GROUP) {
        const uint output = task * ${lanes};
        % include("common/locate.cl", { index = "output", to = "_at", walk = "kept", levels = 6, declare = true })
        ${V} largest = -INFINITY, sum = 0, error = 0;
        for (uint r = 0; r < job.length; r++) {
            const ${V} x = ${element};
            largest = ${larger("largest", "x")};
        }
#pragma nounroll
        for (uint r = 0; r < job.length; r++) {
            const ${V} term = ${softmax_term(family, element .. " - largest", lanes)} - error;
            const ${V} rounded = sum + term;
            error = rounded - sum - term;
            sum = rounded;
        }
        const ${V} norm = ${family.logarithm and "log(sum)" or "1 / sum"};
#pragma nounroll
        for (uint r = 0; r < job.length; r++) {
            const ${V} x = ${element} - largest;
            ${store("out + out_at + r * out_info.delta[7]", encode(family.logarithm and "x - norm" or softmax_term(family, "x", lanes) .. " * norm", real, type, lanes), type, lanes)};
        }
    }
}
