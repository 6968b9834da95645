% -- The body of pow for integers. A negative exponent gives 1 / pow(a, -b), rounded toward zero.
% takes(step, lanes)
% local power = use("power_of_" .. step.output.name, "map/square_and_multiply.cl", { type = step.output })
% local function of_lane(at) return ("%s(%s, %s)"):format(power, lane("in1", at, lanes), lane("in2", at, lanes)) end
return ${build(step.output, lanes, of_lane)};
