% -- Takes one row through its steps. The gates are in ONNX's order: i, o, f, c for an LSTM, and z, r, h for a GRU.
% takes(type_of, cell, hidden, gates, quantises)
% local lanes, space, width = on_cpu and 16 or 1, on_cpu and "" or "local ", gates * hidden
% local V = vector(types.f32, lanes)
% local sigmoid = use("sigmoid", "map/logistic.cl", { lanes = lanes, op = "sigmoid" })
% local function at(array, gate)
%   local place = plus("j", (gate or 0) * hidden)
%   return (on_cpu and "vload16(0, %s + %s)" or "%s[%s]"):format(array, place)
% end
% local function total(gate)
%   return at("given", gate) .. " + " .. at("sums", gate)
% end
% local function put(array, value)
%   return on_cpu and ("vstore16(%s, 0, %s + j)"):format(value, array) or ("%s[j] = %s"):format(array, value)
% end
% local function wait()
%   if not on_cpu then
barrier(CLK_LOCAL_MEM_FENCE);
%   end
% end
% local function each_unit(body)
for (int j = self * ${lanes}; j < ${hidden}; j += GROUP * ${lanes}) {
    % body()
}
% end
% local function multiply(vector_name, first_gate, gate_count)
%   wait()
%   include("library/recurrent_product.cl",
%     { state = vector_name, hidden = hidden, width = width, first = first_gate * hidden, count = gate_count * hidden })
%   wait()
% end
% local first_extra = type_of.memory and "MEMORY(direction, row, j)" or type_of.bias and "BIAS(direction, j)" or 0
% -- Each array has room for a whole last vector.
${space}float given[${width + 16}], sums[${width + 16}], state[${hidden + 16}], extra[${hidden + 16}];
% if quantises then
${space}float rounded[${hidden}], ends[GROUP + 16];
% end
for (int j = self; j < ${width + 16}; j += GROUP) {
    given[j] = sums[j] = 0;
}
for (int j = self; j < ${hidden + 16}; j += GROUP) {
    state[j] = j < ${hidden} ? STATE(direction, row, j) : 0;
    extra[j] = j < ${hidden} ? ${first_extra} : 0;
}
global const float *weights = &WEIGHTS(direction, 0, 0);
const int length = ${type_of.lengths and "clamp(LENGTHS(row), 0, steps)" or "steps"};
for (int done = 0; done < length; done++) {
    const int time = direction != reverse ? length - 1 - done : done;
    % wait()
    for (int j = self; j < ${width}; j += GROUP) {
        given[j] = TERMS(time, row, direction, j);
    }
% if quantises then
    % include("library/recurrent_rounding.cl", { hidden = hidden })
% end
    % multiply(quantises and "rounded" or "state", 0, cell == "gru" and 2 or gates)
% if cell == "gru" then
    % each_unit(function()
    ${put("extra", ("%s(%s) * %s"):format(sigmoid, total(1), at("state")))};
    % end)
    % multiply("extra", 2, 1)
% end
    % each_unit(function()
    %   if cell == "lstm" then
    const ${V} kept = ${sigmoid}(${total(2)}) * ${at("extra")};
    const ${V} memory = kept + ${sigmoid}(${total(0)}) * tanh(${total(3)});
    ${put("extra", "memory")};
    const ${V} next = ${sigmoid}(${total(1)}) * tanh(memory);
    %   elseif gates == 3 then
    %     if cell == "gru" then
    const ${V} offered = tanh(${total(2)});
    %     else
    const ${V} reset = ${sigmoid}(${total(1)});
    const ${V} offered = tanh(${at("given", 2)} + reset * (${at("sums", 2)} + ${at("extra")}));
    %     end
    const ${V} stays = ${sigmoid}(${total(0)});
    const ${V} next = (1 - stays) * offered + stays * ${at("state")};
    %   else
    const ${V} sum = ${total(0)};
    const ${V} next = ${cell == "tanh" and "tanh(sum)" or ("sum < 0 ? (%s)0 : sum"):format(V)};
    %   end
    ${put("state", "next")};
    % end)
    for (int j = self; j < ${hidden}; j += GROUP) {
        STATES(time, direction, row, j) = state[j];
    }
}
for (int j = self; j < ${hidden}; j += GROUP) {
    for (int time = length; time < steps; time++) {
        STATES(time, direction, row, j) = 0;
    }
    LAST(0, direction, row, j) = length > 0 ? state[j] : 0;
% if cell == "lstm" then
    LAST(1, direction, row, j) = length > 0 ? extra[j] : 0;
% end
}
