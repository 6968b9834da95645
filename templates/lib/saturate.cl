// Truncates, and keeps to the range. A NaN gives 0.
% takes(name, from, to, lanes)
% local floats = vector(from, lanes)
INLINE ${vector(to, lanes)} ${name}(const ${floats} value)
{
    const ${floats} number = value == value ? value : (${floats})0;
% if to.size < 4 then
    // Some drivers' saturating conversions are several times slower than this.
    const ${floats} low = ${to.min}, high = ${to.max};
    const ${floats} raised = number > low ? number : low;
    return convert_${vector(to, lanes)}(convert_${vector(types.i32, lanes)}(raised < high ? raised : high));
% else
    return convert_${vector(to, lanes)}_sat(number);
% end
}
