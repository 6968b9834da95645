% -- Marks the blocks of rows that have only padding at these k, as most have under a wide dilation. The first block is
% -- never marked, since it may fill the panel.
% -- Reads: count, padded_rows, top[], left[], downs[], rights[]. Declares nothing. Sets is_blank[].
% takes(tile)
for (int block = 0; block < padded_rows / ${tile.block_rows}; block++) {
    // With so many channels, each k has the first one's tap or the last one's.
    is_blank[block] = block > 0 && job.channels >= count && job.channels < job.result.k;
#pragma nounroll
    for (int i = block * ${tile.block_rows}; is_blank[block] && i < (block + 1) * ${tile.block_rows}; i++) {
        is_blank[block] = !(${has_tap("downs[0]", "rights[0]")}) &&
            !(${has_tap("downs[count - 1]", "rights[count - 1]")});
    }
}
