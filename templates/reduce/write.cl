% -- Writes a result: as a partial one, or finished and converted to the output type that the job names.
% takes(name, reduction, type, lanes, facts, finishes, quants, epilogue)
% local indexed = reduction.rule == "index"
% local function put(output, offset, value)
%   local pointer = ("(global %s *)out + %s"):format(output.storage, offset)
%   return store(pointer, value, output, lanes, output.size * lanes >= 16 and "stream")
% end
% local function put_result(output, value)
%   return epilogue and put(epilogue.output, "at", apply(epilogue, lanes, value)) or put(output, "at", value)
% end
% -- Integer sums wrap as unsigned numbers, and get their sign back here.
% local exact = reduction.signed and type.class == "integer" and types.integer(type.size, true) or type
% local function write_as(output)
%   local is_real = exact.class == "integer" and (reduction.is_exact_quantised or output.compute.class == "float")
%   local total = is_real and types.f32 or exact
%   local scales = (" * in1_quant.scale"):rep(reduction.is_exact_quantised and reduction.degree or 0)
        ${vector(total, lanes)} total = ${convert("exact", exact, total, lanes)}${scales};
%   if reduction.average then
        total /= (${total.storage})${total.class == "float" and "count" or "max(count, 1L)"};
%   elseif reduction.finish then
        total = ${reduction.finish};
%   end
        ${put_result(output, encode("total", total, output, lanes, "out_quant"))};
% end
% local function write_wide_mean(output)
%   local total = output.class == "float" and types.f32 or types.integer(8, reduction.signed)
%   local mean = use("mean_as_" .. total.name, "reduce/wide_mean.cl",
%     { is_signed = reduction.signed, is_real = total == types.f32 })
        ${put_result(output, encode(mean .. "(exact, count)", total, output, lanes, "out_quant"))};
% end
% local last_parameters = commas(facts, quants.out and "const kiln_quant out_quant",
%   quants.in1 and "const kiln_quant in1_quant", epilogue and param_list(true))
INLINE void ${name}(global uchar *out, const long at, const ${accumulator(type, lanes)}_result result,
    ${last_parameters})
{
% if indexed then
%   local index = convert("result.index", lanes == 1 and types.u64, types.u64, lanes)
    const ${vector(types.u64, lanes)} index = ${index} + (ulong)first_index;
% end
% if not finishes then
    if (output_type == 0) {
        ${put(reduction.total, "at", convert("result.value", type, reduction.total, lanes))};
%   if indexed then
        ${put(types.u64, "(index_offset + at)", "index")};
%   end
        return;
    }
% end
% if indexed and epilogue then
    ${put_result(epilogue.output, convert("index", types.u64, reduction.outputs[1], lanes))};
% elseif indexed then
    if (output_type == ${types.i64.id}) {
        ${put(types.u64, "at", "index")};
    } else {
        ${put(types.u32, "at", convert("index", nil, types.u32, lanes))};
    }
% else
    const ${vector(exact, lanes)} exact = ${convert("result.value", type, exact, lanes)};
    % branches(reduction.outputs, function(output) return "output_type == " .. output.id end,
    %   reduction.is_wide and write_wide_mean or write_as)
% end
}
