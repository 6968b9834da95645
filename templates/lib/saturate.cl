// Truncates, and keeps to the range. A NaN gives 0.
% takes(name, from, to, lanes)
% local floats = vector(from, lanes)
INLINE ${vector(to, lanes)} ${name}(const ${floats} value)
{
% -- A NaN is not above `low`, which serves where that is 0.
% local needs_test = to.size >= 4 or to.signed
    const ${floats} number = ${needs_test and ("value == value ? value : (%s)0"):format(floats) or "value"};
% if to.size < 4 then
    // Some drivers' saturating conversions are several times slower than this.
    const ${floats} low = ${to.min}, high = ${to.max};
    const ${floats} raised = number > low ? number : low;
    return convert_${vector(to, lanes)}(convert_${vector(types.i32, lanes)}(raised < high ? raised : high));
% else
    return convert_${vector(to, lanes)}_sat(number);
% end
}
