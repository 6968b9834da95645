% -- Declares NAME_at for element `slot` of a tile: the inputs' and place_at in the order of reading, and the output's
% -- in the order of writing.
% takes(out, inputs)
% local function walk(period) return { rank = limits.KILN_TILE_RANK, period = period, levels = "job.levels" } end
const kiln_tile_place place_info = job.place;
% locate(walk("job.period"), { "place", table.unpack(inputs) }, "slot", "_at")
% locate(walk("job.write_period"), { out }, "slot", "_at")
