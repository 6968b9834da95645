% -- Counts a patch in a window of bins. Bytes are counted by value first, which saves finding each one's bin.
% takes(type_of, is_dense, is_interleaved, most_bins, count, read)
% local bin_of, copies = use("bin_of", "library/bin_of.cl", {}), on_cpu and 4 or 1
% local room = on_cpu and math.huge or local_bytes // 4 // count
% local by_values = type_of.image == types.u8 and 256 < room
% local keeps_bins = most_bins + (by_values and 256 or 0) < room
% local counter = keeps_bins and "by_bin[k][bin]" or "COUNTS(band * strips + strip, k, first_bin + bin)"
% local space = on_cpu and "" or "local "
% local function add(target, amount)
%   return (on_cpu and "%s += %s" or "atomic_add(&%s, %s)"):format(target, amount)
% end
% local function wait()
%   if not on_cpu then
barrier(CLK_LOCAL_MEM_FENCE${keeps_bins and "" or " | CLK_GLOBAL_MEM_FENCE"});
%   end
% end
% local function count_in_bin(value, amount)
%   local found = ("%s(%s, low, high, bins)"):format(bin_of, value)
const uint bin = (${by_values and "low == 0 && high == 256 && bins == 256 ? value : " or ""}${found}) - first_bin;
if (bin < (uint)bin_count) {
    ${add(counter, amount)};
}
% end
const int first_bin = window * ${most_bins}, bin_count = min(bins - first_bin, ${most_bins});
% if keeps_bins then
${space}int by_bin[${count}][${most_bins}];
% end
for (int k = 0; k < ${count}; k++) {
    for (int bin = self; bin < bin_count; bin += GROUP) {
        ${counter} = 0;
    }
}
% if by_values then
${space}int by_value[${copies * count}][256];
for (int k = 0; k < ${copies * count}; k++) {
    for (int value = self; value < 256; value += GROUP) {
        by_value[k][value] = 0;
    }
}
% end
% wait()
const int last_x = min((long)(strip + 1) * columns, (long)w);
for (int y = band * rows; y < min((long)(band + 1) * rows, (long)h); y++) {
    int x = strip * columns + self;
% if on_cpu and by_values and (is_interleaved or count == 1) then
%   local count_bytes = use("count_bytes", "library/count_bytes.cl", { count = count, copies = copies })
    if (${is_dense("image", is_interleaved and 2 or 1)}) {
        const int k = 0;
        x += ${count_bytes}(&${read}, last_x - x, by_value);
    }
% end
#pragma unroll 4
    for (; x < last_x; x += GROUP) {
#pragma unroll
        for (int k = 0; k < ${count}; k++) {
            % if by_values then
            ${add(("by_value[k][%s]"):format(read), 1)};
            % else
            %   count_in_bin(decode(read, type_of.image, 1), 1)
            % end
        }
    }
}
% wait()
% if by_values then
for (int k = 0; k < ${count}; k++) {
    for (int value = self; value < 256; value += GROUP) {
        % count_in_bin("value", each(copies, ("by_value[k + # * %d][value]"):format(count), " + "))
    }
}
%   wait()
% end
% if keeps_bins then
for (int k = 0; k < ${count}; k++) {
    for (int bin = self; bin < bin_count; bin += GROUP) {
        COUNTS(band * strips + strip, k, first_bin + bin) = by_bin[k][bin];
    }
}
% end
