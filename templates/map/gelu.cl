// Drivers' erfc is slow, and some take it a lane at a time. This takes the normal distribution's tail from its
// logarithm.
% takes(name, lanes)
% local V = vector(types.f32, lanes)
% local exponential = use("exponential_x" .. lanes, "softmax/exponential.cl",
%   { type = types.f32, lanes = lanes, up_to_a_factor = false })
% local function either(a, b) return a .. " | " .. b end
INLINE ${V} ${name}(const ${V} x)
{
#pragma OPENCL FP_CONTRACT ON
    ${V} size = fmin(fabs(x), 6.0f);
    // A minimax polynomial on [0, 6], which gives the tail within 3e-7, and within 3e-5 of itself.
    ${V} logarithm = -2.16430067e-7f;
% for _, term in ipairs { "3.59351498e-6f", "-1.06635468e-6f", "-0.00044417489f", "0.00540068699f", "-0.0367591232f",
%   "-0.318176448f", "-0.797898114f", "-0.693147182f" } do
    logarithm = logarithm * size + ${term};
% end
    // PoCL's `any` branches on each lane.
    const ${vector(types.i32, lanes)} far${lanes > 1 and "_lanes" or 1} = fabs(x) > 6;
    % include("softmax/across_lanes.cl", { name = "far", join = either, type = types.i32, lanes = lanes })
    if (far1) {
        // A least-squares fit carries it on. Past the end the tail is denormal, which is very slow on a CPU.
        const float end = 12.9f;
        size = fabs(x) < end ? fabs(x) : (${V})end;
        const ${V} beyond = size > 6 ? size - 6 : (${V})0;
        ${V} slope = 2.21732034e-6f;
% for _, term in ipairs { "-6.64351901e-5f", "0.000999667565f", "0.488244265f", "6.15833569f" } do
        slope = slope * beyond + ${term};
% end
        logarithm -= beyond * slope;
        size = size < end ? size : (${V})0;
    }
    return (x < 0 ? (${V})0 : x) - size * ${exponential}(logarithm);
}
