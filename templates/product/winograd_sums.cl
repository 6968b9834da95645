% -- Adds a line's `products` to the four sums of each patch in a block, and after the last line writes them.
% -- Reads: line, sign, k_start, count, i, rows, column, vectors, images[], ys[], xs[]. Declares nothing. Sets sums[].
% takes(inputs, tile, vector_start)
% local function product(place)
%   return ("products[%d][(patch - i) * 4 + v]"):format(place)
% end
% local function each_vector(body)
#pragma nounroll
    for (int patch = i; patch < min(i + ${tile.block_rows}, rows); patch++) {
#pragma nounroll
        for (int v = 0; v < vectors; v++) {
            ${SUM16} *const own = sums[(column - first_column) / 64][patch][v];
            % body()
        }
    }
% end
% each_vector(function()
    const ${SUM16} left = ${product(0)} + ${product(1)} + ${product(2)};
    const ${SUM16} right = ${product(1)} - ${product(2)} - ${product(3)};
%   for half, lines in ipairs({ { first = 0, factor = "" }, { first = 1, factor = "sign * " } }) do
    if (line == ${lines.first} && k_start == 0) {
        own[${2 * half - 2}] = left;
        own[${2 * half - 1}] = right;
    } else if (line != ${half == 1 and 3 or 0}) {
        own[${2 * half - 2}] += ${lines.factor}left;
        own[${2 * half - 1}] += ${lines.factor}right;
    }
%   end
% end)
if (line < 3 || k_start + count < job.channels) {
    continue;
}
#pragma nounroll
for (int output = 4 * i; output < 4 * min(i + ${tile.block_rows}, rows); output++) {
    const int patch = output / 4, image = images[patch];
    const int y = ys[patch] + (output >> 1 & 1) * job.y.dilation, x = xs[patch] + (output & 1) * job.x.dilation;
    if (y >= job.y.extent || x >= job.x.extent) {
        continue;
    }
    % find_rows()
#pragma nounroll
    for (int v = 0; v < vectors; v++) {
        ${SUM16} *const sum = &sums[(column - first_column) / 64][patch][v][output & 3];
        const int first = ${vector_start};
        // The transforms turn an infinity into NaN, and may overflow where the plain sum does not.
        if (!${use("none_negative", "lib/none_negative.cl", {})}(*sum - *sum != 0)) {
            const int column = first, k_begin = 0, k_end = job.result.k;
            % include("product/one_sum.cl", { inputs = inputs, lanes = 16 })
            *sum = total;
        }
        if (takes_vectors) {
            % put("*sum", "first", 16)
            continue;
        }
#pragma clang loop vectorize(disable) unroll(disable)
        for (int lane = 0; lane < 16; lane++) {
            % put(("((const %s *)sum)[lane]"):format(SUM), "first + lane", 1)
        }
    }
}
