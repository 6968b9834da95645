% include(serial and "reduce/short_gathered.cl" or "reduce/short_staged.cl")
