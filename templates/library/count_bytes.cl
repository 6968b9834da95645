// Counts whole blocks of pixels of bytes, and gives how many pixels that was. Neighbours are often equal, so they count
// in different copies of the table, and one need not wait for the other.
% takes(name, count, copies)
% local pixels = count == 1 and 16 or 8
INLINE int ${name}(global const uchar *bytes, const int length, int (*by_value)[256])
{
    int x = 0;
    for (; x + ${pixels} <= length; x += ${pixels}, bytes += ${pixels * count}) {
        fetch_ahead(bytes + 1024);
% for at = 0, pixels * count - 1 do
        by_value[${at % (copies * count)}][bytes[${at}]]++;
% end
    }
    return x;
}
