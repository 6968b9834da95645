% -- The result for an offset that find_source.cl gives.
% takes(name, step)
% local storage, from = step.output.storage, step.inputs[1].type.storage
% local last_parameters = commas(("const %s border"):format(storage), param_list(true))
INLINE ${storage} ${name}(global const ${from} *in1, const int offset, ${last_parameters})
{
    return offset < 0 ? border : ${apply(step, 1, "in1[offset]")};
}
