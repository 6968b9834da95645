-- The map engine's strategies. gen/lua/engines.lua describes a row.

local family = require("lib.family")

local VECTORS = { "group", "vector_bytes", "run" }

local function wide_from(first)
  return function(of, profile)
    if of.moves then
      return { lanes = family.lanes(of, profile) }
    end
    return { lanes = family.lanes(of, profile, first) }
  end
end

-- What fits a GPU's tile in local memory, and its offsets in registers.
local function held(of, profile)
  local fitting = profile.tile_bytes // math.max(4, of.output.size) // profile.group
  return { unroll = math.max(1, math.min(fitting, 40 // (2 * #of.inputs + 3))) }
end

return {
  ["map.general"] = {
    job = "engines/map/general_job.h",
    scalar = true,
    cpu = { template = "map/general_cpu.cl" },
    gpu = { template = "map/general_gpu.cl" },
  },
  ["map.flat"] = {
    job = "engines/map/flat_job.h",
    template = "map/flat.cl",
    tunes = { "group", "vector_bytes", "run", "unroll" },
    -- A run shorter than the unrolling would cancel it.
    adjust = function(parameters, tuned)
      parameters.run = tuned == "unroll" and math.max(parameters.unroll, parameters.run) or parameters.run
    end,
    trials = function(n)
      return { { shape = { n } } }
    end,
  },
  ["map.rows"] = {
    job = "engines/map/rows_job.h",
    traits = wide_from(2),
    tunes = VECTORS,
    cpu = { template = "map/rows_cpu.cl" },
    gpu = { template = "map/rows_gpu.cl" },
    trials = function(n)
      return {
        { shape = { n // 1000, 1000 }, second = { 1000 } },
        { shape = { n // 333, 333 }, second = { n // 333, 1 } },
        { shape = { n // 3000, 1 }, second = { 3000 } },
      }
    end,
  },
  ["map.pixels"] = {
    job = "engines/map/pixels_job.h",
    variants = { 3, 4 },
    fits = function(of)
      return #of.inputs > 1
    end,
    cpu = {
      template = "map/pixels_cpu.cl",
      tunes = VECTORS,
      traits = function(of, profile, channels)
        return { lanes = wide_from(1)(of, profile).lanes, run = math.max(1, profile.run // channels) }
      end,
    },
    gpu = {
      template = "map/pixels_gpu.cl",
      tunes = { "group", "vector_bytes" },
      traits = function(of, profile)
        local would_spill = profile.has_few_registers and #of.inputs > 2
        return { lanes = would_spill and 2 or wide_from(1)(of, profile).lanes, run = 1 }
      end,
    },
    trials = function(n)
      return { { shape = { n // 3, 3 }, second = { n // 3, 1 }, variant = 3 } }
    end,
  },
  -- Only views reach this and the next, so they have no trials.
  ["map.tiles"] = {
    job = "engines/map/tiles_job.h",
    costs = { "launch_elements", "write_cost" },
    cpu = {
      template = "map/tiles_cpu.cl",
      tunes = { "tile_bytes", "waves" },
      traits = function(of, profile)
        return { lanes = family.lanes(of, profile), tile = profile.tile_bytes // 8 }
      end,
    },
    gpu = { template = "map/tiles_gpu.cl", scalar = true, tunes = { "group", "tile_bytes", "waves" }, traits = held },
  },
  ["map.planar"] = {
    job = "engines/map/planar_job.h",
    variants = { 3, 4 },
    -- Converting several pixels of 64 bits takes more registers than a phone has.
    suits = function(of, profile)
      return of.moves or not profile.has_few_registers or of.inputs[1].type.size < 8
    end,
    traits = wide_from(1),
    tunes = VECTORS,
    cpu = { template = "map/planar_cpu.cl" },
    gpu = { template = "map/planar_gpu.cl" },
  },
}
