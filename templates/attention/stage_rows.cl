% -- Puts a tile's four queries in local memory. With a cache, the new key and value follow them, and one work-group
% -- appends those. No load waits for a branch. `meanwhile()` writes what may start before they arrive.
% -- Reads: heads[], places[], past, split, first_row. Declares: staged[]. Sets query_tile[], new_key[] and new_value[].
% takes(inputs, columns, meanwhile)
% local queries, keys, values, news = inputs[1], inputs[2], inputs[3], inputs[5]
% local count = (has_cache and 6 or 4) * columns
% local function each_element(body)
#pragma unroll
for (int i = 0; i < ${(count + 127) // 128}; i++) {
    const int r = min((i * GROUP + self) / ${columns}, ${count // columns - 1}), at = (i * GROUP + self) % ${columns};
    % body()
}
% end
% local function of_row(list)
%   return (("(r < 2 ? (r ? @[1] : @[0]) : r == 2 ? @[2] : @[3])"):gsub("@", list))
% end
float staged[${(count + 127) // 128}];
% each_element(function()
global const ${queries.storage} *row =
    in1 + (${of_row("heads")} * ${stride(queries, "y")} + ${of_row("places")} * ${stride(queries, "x")});
const int column = min(at, ${has_cache and head or "job.head_dim"} - 1);
%   if has_cache then
row = r < 4 ? row : in5 + (r - 4) * ${stride(news, "image")};
const int by_column = r < 4 ? ${stride(queries, "column")} : ${stride(news, "column")};
const float turned = ${turned("row", "by_column", 0, "column", 1)};
staged[i] = job.appends && r < 5 ? turned : ${decode("row[(long)column * by_column]", queries.type, 1)};
%   else
staged[i] = ${decode(("row[column * %s]"):format(stride(queries, "column")), queries.type, 1)};
%   end
staged[i] = at == column ? staged[i] : 0;
% end)
% meanwhile()
% each_element(function()
if (r < 4 && i * GROUP + self < ${count}) {
    ((local float *)(query_tile + at))[r] = staged[i];
}
%   if has_cache then
if (r >= 4 && i * GROUP + self < ${count}) {
    const ${keys.storage} stored = ${encode("staged[i]", types.f32, keys.type, 1)};
    ((local ${keys.storage} *)(r == 4 ? new_key : new_value))[at] = stored;
    if (job.appends && split == 0 && first_row == 0 && at < ${head}) {
        *(r == 4 ? in2 + (past * ${stride(keys, "x")} + at) : in3 + (past * ${stride(values, "x")} + at)) = stored;
    }
}
%   end
% end)
