% -- A `result` is a reduction's value so far. A `sum` is the same while elements are being added: for floating-point
% -- addition it also carries the rounding error, so long chains stay accurate.
% takes(name, reduction, type, lanes)
% local V, same_size = vector(type, lanes), types.integer(type.size, true)
% local indexed, compensated = reduction.rule == "index", reduction.adds and type.class == "float"
% local index = lanes == 1 and "ulong" or vector(types.u32, lanes)
% local join = type.class == "integer" and reduction.integer_join or reduction.join
% -- Whether b beats a, as a mask that can select indices.
% local function beats(b, a)
%   local test = ("%s_beats(%s, %s)"):format(name, b, a)
%   return lanes > 1 and convert(test, same_size, types.i32, lanes) or test
% end
typedef struct {
    % include("lib/first_member.cl", { unused = V })
    ${V} value;
% if indexed then
    ${index} index;
% end
} ${name}_result;

typedef struct {
    % include("lib/first_member.cl", { unused = V })
    ${name}_result result;
% if compensated then
    ${V} error;
% end
} ${name}_sum;

INLINE ${V} ${name}_identity(void)
{
% local range = reduction.range or type
% origin(reduction.origin)
    return ${lanes > 1 and "(" .. V .. ")" or ""}(${type.storage})(${range[reduction.bound] or reduction.identity});
}

% if indexed then
INLINE ${lanes > 1 and vector(same_size, lanes) or "int"} ${name}_beats(const ${V} b, const ${V} a)
{
    return ${join};
}
% elseif reduction.scalar_join and lanes > 1 then
%   local one = accumulator(type, 1)
%   local function join_lane(l) return ("%s_join(%s, %s)"):format(one, lane("a", l, lanes), lane("b", l, lanes)) end
INLINE ${V} ${name}_join(const ${V} a, const ${V} b)
{
    return ${build(type, lanes, join_lane)};
}
% else
INLINE ${V} ${name}_join(const ${V} a, const ${V} b)
{
% origin(reduction.origin)
    return ${join};
}
% end

% if indexed then
// If every element equals the identity, `first` is the index that wins.
% end
INLINE ${name}_sum ${name}_start(${indexed and "const " .. index .. " first" or "void"})
{
    ${name}_sum sum;
    sum.result.value = ${name}_identity();
% if indexed then
    sum.result.index = first;
% elseif compensated then
    sum.error = 0;
% end
    return sum;
}

% if indexed then
// Elements must come in rising order of index.
% end
INLINE void ${name}_add(${name}_sum *sum, const ${V} x${indexed and ", const uint index" or ""})
{
% if indexed then
%   local wins = beats("x", "sum->result.value")
%   if lanes > 1 then -- Oclgrind gets `mask ? 1 : 0` wrong for vectors.
    sum->result.index = select(sum->result.index, (${index})index, ${wins});
%   else
    sum->result.index = ${wins} ? index : sum->result.index;
%   end
    sum->result.value = ${name}_beats(x, sum->result.value) ? x : sum->result.value;
% elseif compensated then
    const ${V} rounded = sum->result.value + x;
    sum->error += x - (rounded - sum->result.value);
    sum->result.value = rounded;
% else
    sum->result.value = ${name}_join(sum->result.value, x);
% end
}

INLINE ${name}_result ${name}_of(const ${V} value${indexed and ", const " .. index .. " index" or ""})
{
    ${name}_result result;
    result.value = value;
% if indexed then
    result.index = index;
% end
    return result;
}

INLINE ${name}_result ${name}_settle(const ${name}_sum sum)
{
% if compensated then
    // An infinite sum makes the error NaN.
    return ${name}_of(sum.result.value + (sum.error - sum.error == 0 ? sum.error : (${V})0));
% else
    return ${name}_of(sum.result.value${indexed and ", sum.result.index" or ""});
% end
}

INLINE ${name}_result ${name}_merge(const ${name}_result a, const ${name}_result b)
{
% if indexed then
    const ${vector(types.i32, lanes)} take =
        ${beats("b.value", "a.value")} || (!${beats("a.value", "b.value")} && b.index < a.index);
    return ${name}_of(${lanes > 1 and convert("take", types.i32, same_size, lanes) or "take"} ? b.value : a.value,
        take ? b.index : a.index);
% else
    return ${name}_of(${name}_join(a.value, b.value));
% end
}
