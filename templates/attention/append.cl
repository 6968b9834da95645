// Rotates the new queries into the output, and the new keys into their cache, and copies the new values into theirs.
// After a group's queries, the last two rows along y are its keys and its values.
% takes(out, inputs)
% local queries, keys, values, news = inputs[1], inputs[2], inputs[3], inputs[5]
% local threads = on_cpu and 1 or "THREADS"
% attention_kernel({ all_queries = true }, function()
    enum { THREADS = GROUP < 32 ? GROUP : 32 };
    const int end_row = min(first_row + job.result.tile_rows, job.result.rows);
    for (int row = first_row + self / THREADS; row < end_row; row += GROUP / THREADS) {
        % locate_row("row")
        const bool is_query = y < job.result.height - 2, is_value = y == job.result.height - 1;
        global const ${queries.storage} *const from = is_query ? in1 + (${row_offset(queries)})
            : in5 + (x * ${stride(news, "x")} + is_value * ${stride(news, "image")});
        global ${queries.storage} *const to = is_query ? out + (${row_offset(out)})
            : is_value ? in3 + (past + x) * ${stride(values, "x")} : in2 + (past + x) * ${stride(keys, "x")};
        const long by_column = is_query ? 1 : is_value ? ${stride(values, "column")} : ${stride(keys, "column")};
        % include("attention/each_turned.cl", { input = queries, row = "from", by_column = stride(queries, "column"),
        %   turns = "!is_value", member = "self % THREADS", threads = threads, body = function(value, lanes)
        %     include("attention/store_row.cl", { to = "to", by_column = "by_column", value = value, lanes = lanes })
        %   end })
    }
% end)
