-- The strategies. Each has a template here and a planner in the runtime, which agree on the name
-- and the revision. Raise the revision when a strategy's arguments or grid change.
--
--   serial       replaces `template` where a profile deals work in runs
--   always       every bundle holds it, whatever a manifest's `strategies` says
--   scalar       one element at a time
--   variants     a kernel for each count: of channels, or of reversed axes
--   counts_axes  a manifest's max_axes limits its variants
--   fits         whether a kernel family can use it
--   wide_from    inputs from this one on may be two vectors wide, since the widest are mostly broadcast scalars
--   tunes        the profile parameters that it reads

local function has_broadcast(family)
  return #family.inputs > 1
end

local function has_one_input(family)
  return #family.inputs == 1
end

local dealing = { "group", "run" }
local vectors = { "group", "vector_bytes", "run" }
local reducing = { "group", "vector_bytes", "unroll", "waves" }

return {
  ["map.general"] = { template = "map/general.cl", revision = 1, always = true, scalar = true, tunes = dealing },
  ["map.flat"] = { template = "map/flat.cl", revision = 1, tunes = { "group", "vector_bytes", "run", "unroll" } },
  ["map.rows"] = { template = "map/rows.cl", revision = 1, wide_from = 2, tunes = vectors },
  ["map.pixels"] = { template = "map/pixels.cl", serial = "map/pixels_runs.cl", revision = 1, variants = { 3, 4 },
    fits = has_broadcast, wide_from = 1, tunes = { "group", "vector_bytes" } },
  ["map.planar"] = { template = "map/planar.cl", serial = "map/planar_runs.cl", revision = 1, variants = { 3, 4 },
    wide_from = 1, tunes = vectors },

  ["move.general"] = { template = "map/general.cl", revision = 1, always = true, scalar = true, tunes = dealing },
  ["move.rows"] = { template = "map/rows.cl", revision = 1, variants = { 1, 2, 3, 4 }, counts_axes = true,
    tunes = vectors },
  ["move.pixels"] = { template = "map/pixels.cl", serial = "map/pixels_runs.cl", revision = 1, variants = { 3, 4 },
    tunes = { "group", "vector_bytes" } },
  ["move.planar"] = { template = "map/planar.cl", serial = "map/planar_runs.cl", revision = 1, variants = { 3, 4 },
    tunes = vectors },
  ["move.transpose"] = { template = "move/transpose.cl", serial = "move/transpose_blocks.cl", revision = 1,
    tunes = { "group", "tile_bytes" } },
  ["move.dynamic"] = { template = "move/dynamic.cl", revision = 1, always = true, scalar = true,
    tunes = dealing },

  ["pad.general"] = { template = "move/pad_general.cl", revision = 1, always = true, scalar = true, tunes = dealing },
  ["pad.rows"] = { template = "move/pad_rows.cl", revision = 1, tunes = vectors },

  ["reduce.general"] = { template = "reduce/general.cl", revision = 1, always = true, scalar = true,
    tunes = { "group", "unroll", "waves" } },
  ["reduce.finish"] = { template = "reduce/finish.cl", revision = 1, always = true, scalar = true, tunes = {} },
  ["reduce.rows"] = { template = "reduce/rows.cl", revision = 1, tunes = reducing },
  ["reduce.columns"] = { template = "reduce/columns.cl", revision = 1, tunes = reducing },
  ["reduce.short"] = { template = "reduce/short_staged.cl", serial = "reduce/short_gathered.cl", revision = 1,
    fits = has_one_input, tunes = { "group", "vector_bytes", "tile_bytes" } },

  ["softmax.general"] = { template = "softmax/columns.cl", revision = 1, always = true, scalar = true, tunes = {} },
  ["softmax.rows"] = { template = "softmax/rows_shared.cl", serial = "softmax/rows_pipelined.cl", revision = 1,
    tunes = { "group", "unroll" } },
  ["softmax.columns"] = { template = "softmax/columns.cl", revision = 1, tunes = { "group", "vector_bytes" } },
}
