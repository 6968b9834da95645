// Each work-item has ${run} by 4 sums, and takes four terms at a time straight from memory.
% takes(inputs, run, is_deep)
% local sides = { new_sides(inputs, { rows = run, columns = 4, depth = 4, lanes = 4, items = 1, is_deep = is_deep }) }
% tile_kernel({ by_item = true }, function()
    % include("product/part_range.cl", {})
    % for _, side in ipairs(sides) do
    %   include("product/open_side.cl", { side = side })
    % end
    float4 sums[${run}][1] = {${each(run, "{(float4)0}")}};
    for (int start = first_term; start < end_term; start += 4) {
        ${vector(element, 4)} input_chunks[${run}], weights_chunks[4];
        % include("product/fetch_chunks.cl", { sides = sides, start = "start" })
        % for line = 0, 3 do
        const float4 line${line} = ${decode(("weights_chunks[%d]"):format(line), element, 4)};
        % end
#pragma unroll
        for (int i = 0; i < ${run}; i++) {
            const float4 values = ${decode("input_chunks[i]", element, 4)};
        % for term = 0, 3 do
        %   local weights = is_deep and build(types.f32, 4, "line#.s" .. term) or "line" .. term
            sums[i][0] = ${multiply_add("(float4)values.s" .. term, weights, "sums[i][0]", 4)};
        % end
        }
    }
    % include("product/put_block.cl", { high = run, vectors = 1, row_of = "first_row + i", column_of = "first_column" })
% end)
