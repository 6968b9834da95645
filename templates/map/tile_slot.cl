% -- Finds an element of a tile: for the inputs and its place in the order of reading, and for the output in the order
% -- of writing.
% -- Reads: slot. Declares: place_info, place_at, NAME_at.
% takes(out, inputs)
% local function walk(period) return { rank = limits.KILN_TILE_RANK, period = period, levels = "job.levels" } end
const kiln_tile_place place_info = job.place;
% locate(walk("job.period"), { "place", table.unpack(inputs) }, "slot", "_at")
% locate(walk("job.write_period"), { out }, "slot", "_at")
