% -- The body of mul: in1 * in2 * scale.
% takes(step, lanes, on_cpu)
% local first, second, output = step.inputs[1].type, step.inputs[2].type, step.output
% local n = suffix(lanes)
% if output == types.c64 then
%   local pairs = "float" .. lanes * 2
const ${pairs} a = as_${pairs}(in1), b = as_${pairs}(in2);
${pairs} product;
product.even = a.even * b.even - a.odd * b.odd;
product.odd = a.even * b.odd + a.odd * b.even;
return as_ulong${n}(product * scale.factor);
% elseif output.class ~= "integer" then
%   local computed = output.compute
const ${vector(computed, lanes)} a = ${decode("in1", first, lanes, "in1_quant")};
const ${vector(computed, lanes)} b = ${decode("in2", second, lanes, "in2_quant")};
%   local factor = computed == types.f64 and "as_double(scale.wide_factor)" or "scale.factor"
return ${encode("a * b * " .. factor, computed, output, lanes, "out_quant")};
% elseif output.size == 8 then
%   local V = vector(output, lanes)
const ${V} low = as_${V}(as_ulong${n}(in1) * as_ulong${n}(in2));
if (!scale.saturate) {
    return low;
}
const ${V} high = mul_hi(in1, in2);
%   if output.signed then
return high == low >> 63 ? low : high >> 63 ^ LONG_MAX;
%   else
return high == 0 ? low : (${V})ULONG_MAX;
%   end
% else
%   first, second = first.quantised_as or first, second.quantised_as or second
%   local signed, size = first.signed or second.signed, math.max(first.size, second.size)
%   -- Wide enough for the product and its bias. A GPU gains nothing from less than 32 bits.
%   local wide = types.integer((signed or not on_cpu) and math.max(4, 2 * size) or 2 * size, signed)
%   local S, W = wide.storage, vector(wide, lanes)
%   -- Unsigned lanes of the output's size wrap as the product does. A lone one would be promoted to int, and
%   -- Intel's GPU compiler crashes on narrow ones.
%   local wrapping = vector(types.integer(on_cpu and lanes > 1 and output.size or 4, false), lanes)
if (scale.kind == KILN_SCALE_ONE && !scale.saturate) {
    return convert_${vector(output, lanes)}(convert_${wrapping}(in1) * convert_${wrapping}(in2));
}
${W} product = convert_${W}(in1) * convert_${W}(in2);
if (scale.kind == KILN_SCALE_BY_255) {
%   if size == 1 and not signed then
%     if on_cpu then
    return convert_${vector(output, lanes)}((product + (ushort)scale.bias) / (ushort)255);
%     else
    // For v below 65,280, v / 255 is the top byte of (v + 1) * 0x10101.
    return convert_${vector(output, lanes)}((product * 0x10101 + (scale.bias + 1) * 0x10101) >> 24);
%     end
%   elseif signed then
    product = (product + (product < 0 ? -(${W})scale.bias : (${W})scale.bias)) / (${S})255;
%   else
    product = (product + (${S})scale.bias) / (${S})255;
%   end
} else if (scale.kind == KILN_SCALE_SHIFT) {
    const ${W} whole = product >> (${S})scale.shift;
    ${W} rest = (product & (${S})((1 << scale.shift) - 1)) + (${S})scale.bias + (whole & (${S})scale.even_bias);
%   if signed then
    rest += product >> ${wide.size * 8 - 1} & (${S})scale.negative_bias;
%   end
    product = whole + (rest >> (${S})scale.shift);
%   if size < 4 then
} else if (scale.kind == KILN_SCALE_OTHER) {
%     if output.size < 4 then
    const float${n} scaled = convert_float${n}(product) * scale.factor;
    const float${n} half_step = scale.bias ? 0.5f : 0.0f;
    return ${cast("scaled + (scaled < 0 ? -half_step : half_step)", types.f32, output, lanes)};
%     else
    // A float is too coarse for a 32-bit result, so the factor is taken as 32 bits and a shift.
    const int exponent = clamp(1054 - (int)(scale.wide_factor >> 52), 0, 63);
    const long mantissa = (long)((scale.wide_factor >> 21 & 0x7fffffff) | 0x80000000);
    const long rest = (1UL << exponent) - 1;
    long${n} scaled = convert_long${n}(product) * mantissa;
    scaled += scale.bias ? (long${n})(rest / 2) : scaled >> 63 & rest;
    return convert_int${n}_sat(scaled >> exponent);
%     end
%   end
}
%   if output.size < wide.size or output.signed ~= signed then
if (scale.saturate) {
    product = min(product, (${W})${output.max});
%     if signed then
    product = max(product, (${W})${output.min});
%     end
}
%   end
return convert_${vector(output, lanes)}(product);
% end
