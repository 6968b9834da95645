// Adds the products of two words' four bytes to a sum, with the device's own instruction if it has one.
% takes(name, left, right)
% local function letter(type) return type.signed and "s" or "u" end
% local a, b = ("as_%s4(a)"):format(left.storage), ("as_%s4(b)"):format(right.storage)
% local signed, unsigned = left.signed and "a" or "b", left.signed and "b" or "a"
% has_ptx()
INLINE int ${name}(const int a, const int b, int sum)
{
#if HAS_PTX && defined(HAS_DP4A)
    __asm__("dp4a.${letter(left)}32.${letter(right)}32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
    return sum;
#elif defined(HAS_KHR_DOT) && defined(__opencl_c_integer_dot_product_input_4x8bit_packed)
% local result = (left.signed or right.signed) and "int" or "uint"
    return sum + (int)dot_4x8packed_${letter(left)}${letter(right)}_${result}(a, b);
#elif defined(HAS_ARM_DOT)
#pragma OPENCL EXTENSION cl_arm_integer_dot_product_int8 : enable
% if left == right then
    return sum + (int)arm_dot(${a}, ${b});
% else
    // It takes only like signs, so the unsigned bytes are lowered by 128.
    const char4 lowered = as_char4(${unsigned} ^ (int)0x80808080), other = as_char4(${signed});
    return sum + arm_dot(lowered, other) - arm_dot((char4)-128, other);
% end
#elif defined(HAS_QCOM_DOT)
#pragma OPENCL EXTENSION cl_qcom_dot_product8 : enable
% if left ~= right then
    return qcom_dot8_acc((uint)${signed}, (uint)${unsigned}, sum);
% elseif left.signed then
    // It needs one side unsigned, so that is raised by 128.
    return qcom_dot8_acc((uint)a, (uint)b ^ 0x80808080u, sum) - qcom_dot8_acc((uint)a, 0x80808080u, 0);
% else
    return qcom_udot8_acc((uint)a, (uint)b, sum);
% end
#else
    const int4 products = convert_int4(${a}) * convert_int4(${b});
    return sum + products.x + products.y + products.z + products.w;
#endif
}
