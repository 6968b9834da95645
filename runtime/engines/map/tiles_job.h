// The job of map.tiles, move.tiles and pad.tiles.
#ifndef KILN_ENGINES_MAP_TILES_JOB_H
#define KILN_ENGINES_MAP_TILES_JOB_H

#include "engines/map/scale_job.h"

// The most axes of a space, and of a tile.
enum { KILN_TILES_RANK = 6, KILN_TILE_RANK = 5 };

// As a kiln_operand's deltas, for an element's number in the order of writing.
typedef struct {
    int32_t delta[KILN_TILE_RANK];
} kiln_tile_place;

// A tile is a box, and at most two of its axes are cut from longer ones. Along those, the last tile
// is moved back to fit, so some outputs are written twice with the same bits.
//
// A tile is read in one input's order, and written in the output's. The operands' deltas hold the
// walk over a tile from the front, and the walk over the tiles from the back, cut axes first.
typedef struct {
    kiln_scale scale;
    kiln_divisor period[8];
    kiln_divisor write_period[KILN_TILE_RANK];
    kiln_divisor by_cut_tiles[2];
    kiln_tile_place place;
    int32_t moved_back[2][9]; // For each cut axis and operand.
    uint32_t cut_tiles[2];    // Along each cut axis.
    uint32_t levels;          // Of either walk over a tile.
    uint32_t outer_levels;
    uint32_t count; // Elements in a tile.
    uint32_t tiles;
    uint32_t unused;
} kiln_tiles_job;

#endif
