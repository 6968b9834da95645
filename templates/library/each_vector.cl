% -- Shares an operand's elements from `first` to `last` among a work-group, as floats. `body(values, lanes)` gets whole
% -- vectors where `is_plain` holds and memory allows, and otherwise single elements. It may read `at`.
% takes(operand, type, first, last, is_plain, body)
% local lanes = on_cpu and 16 or 4
{
    global const ${type.storage} *const start = &${operand}(${first});
    const bool has_vectors = ${is_plain}${on_cpu and "" or (" && %s(start)"):format(memory("is_aligned", type, lanes))};
    const int whole_end = has_vectors ? ${last} - (${last} - ${first}) % ${lanes} : ${first};
#pragma unroll ${on_cpu and 2 or 8}
    for (int at = ${first} + self * ${lanes}; at < whole_end; at += GROUP * ${lanes}) {
        % local pointer = ("start + (at - %s)"):format(first)
        % local aligned = ("*(global const %s4 *)(%s)"):format(type.storage, pointer)
        const float${lanes} values = ${decode(on_cpu and load(pointer, type, lanes) or aligned, type, lanes)};
        % body("values", lanes)
    }
#pragma clang loop vectorize(disable) unroll(disable)
    for (int at = whole_end + self; at < ${last}; at += GROUP) {
        const float value = ${decode(operand .. "(at)", type, 1)};
        % body("value", 1)
    }
}
