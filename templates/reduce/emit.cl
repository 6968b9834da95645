% local reduction = family.reduction
% local indexed = reduction.rule == "index"
% local function put(output, offset, value)
%   return store(("(global %s *)out + %s"):format(output.storage, offset), value, output, lanes, output.size * lanes >= 16 and "job->stream")
% end
INLINE void ${name}(global uchar *out, const long at, const ${accumulator(family, type, lanes)}_result result,
    const kiln_reduce_job *job, const kiln_quant out_quant, const kiln_quant in1_quant)
{
% if indexed then
    const ${vector(types.u64, lanes)} index = ${convert("result.index", nil, types.u64, lanes)} + (ulong)job->first_index;
% end
% if not family.finishes then
    if (job->output_type == 0) {
        ${put(reduction.total, "at", convert("result.value", type, reduction.total, lanes))};
%   if indexed then
        ${put(types.u64, "job->index_offset + at", "index")};
%   end
        return;
    }
% end
% if indexed then
    if (job->output_type == ${types.i64.id}) {
        ${put(types.u64, "at", "index")};
    } else {
        ${put(types.u32, "at", convert("index", nil, types.u32, lanes))};
    }
% else
%   -- Integer sums wrap as unsigned numbers, and get their sign back here.
%   local exact = reduction.signed and type.class == "integer" and types.integer(type.size, true) or type
    const ${vector(exact, lanes)} exact = ${convert("result.value", type, exact, lanes)};
%   for number, output in ipairs(reduction.outputs) do
%     local total = exact
    ${number > 1 and "} else " or ""}${number < #reduction.outputs and ("if (job->output_type == %d) "):format(output.id) or ""}{
%     if exact.class == "integer" and (reduction.exact_codes or output.compute.class == "float") then
%       total = types.f32
%     end
        ${vector(total, lanes)} total = ${convert("exact", exact, total, lanes)}${(" * in1_quant.step"):rep(reduction.exact_codes and reduction.degree or 0)};
%     if reduction.average then
        total /= (${total.storage})${total.class == "float" and "job->total" or "max(job->total, 1L)"};
%     elseif reduction.finish then
        total = ${reduction.finish};
%     end
        ${put(output, "at", encode("total", total, output, lanes, "out_quant"))};
%   end
    }
% end
}
