-- The reduce engine's strategies. gen/lua/engines.lua describes a row.

local family = require("lib.family")
local util = require("lib.util")

local GPU_TUNES = { "group", "vector_bytes", "unroll", "waves" }

-- Compilers handle a comparison's mask badly once it spans two of a CPU's registers.
local function cpu_lanes(of, profile)
  return of.reduction.rule == "index" and math.max(2, profile.vector_bytes // 8) or family.lanes(of, profile)
end

local function has_vectors(of)
  return not of.reduction.is_wide
end

local function along(axis, shape)
  return { shape = shape, options = { axes = { axis } } }
end

local strategies = {
  ["reduce.general"] = {
    job = "engines/reduce/task_job.h",
    scalar = true,
    cpu = { template = "reduce/general_cpu.cl" },
    gpu = { template = "reduce/general_gpu.cl" },
  },
  ["reduce.finish"] = {
    job = "engines/reduce/task_job.h",
    template = "reduce/finish.cl",
    scalar = true,
    cpu = { traits = function() return { unroll = 1 } end },
  },
  ["reduce.rows"] = {
    fits = has_vectors,
    job = "engines/reduce/task_job.h",
    cpu = {
      template = "reduce/rows_cpu.cl",
      tunes = { "vector_bytes", "unroll", "waves" },
      traits = function(of, profile)
        return { lanes = cpu_lanes(of, profile) }
      end,
    },
    gpu = { template = "reduce/rows_gpu.cl", tunes = GPU_TUNES },
    trials = function(n)
      return { along(1, { n // 6000, 6000 }), along(0, { n }) }
    end,
  },
  -- The tile is the vectors of sums that a work-item holds.
  ["reduce.columns"] = {
    fits = has_vectors,
    job = "engines/reduce/columns_job.h",
    cpu = {
      template = "reduce/columns_cpu.cl",
      tunes = { "vector_bytes", "unroll", "waves", "tile_bytes" },
      traits = function(of, profile)
        local lanes = cpu_lanes(of, profile)
        return { lanes = lanes, tile = math.max(1, profile.tile_bytes // (of.reduction.lane.size * lanes)) }
      end,
    },
    gpu = { template = "reduce/columns_gpu.cl", tunes = GPU_TUNES, traits = function() return { tile = 1 } end },
    trials = function(n)
      return { along(0, { n // 6000, 6000 }), along(1, { n // 30 // 4000, 30, 4000 }), along(0, { n // 5, 5 }) }
    end,
  },
  -- The tile counts elements of the input.
  ["reduce.short"] = {
    job = "engines/reduce/short_job.h",
    fits = function(of)
      return #of.inputs == 1 and has_vectors(of)
    end,
    cpu = {
      template = "reduce/short_cpu.cl",
      tunes = { "vector_bytes", "tile_bytes" },
      traits = function(of, profile)
        return { lanes = cpu_lanes(of, profile), tile = profile.tile_bytes // of.inputs[1].type.size }
      end,
    },
    gpu = {
      template = "reduce/short_gpu.cl",
      tunes = { "group", "vector_bytes", "tile_bytes" },
      traits = function(of, profile)
        return { tile = profile.tile_bytes // of.inputs[1].type.size }
      end,
    },
    trials = function(n)
      return { along(1, { n // 5, 5 }), along(1, { n // 61, 61 }) }
    end,
  },
}

-- reduce.columns, for a first input that repeats along the kept row.
strategies["reduce.broadcast"] = util.merged(strategies["reduce.columns"], {
  variants = { 1 },
  fits = function(of)
    return #of.inputs > 1 and has_vectors(of)
  end,
  trials = false,
})

for _, row in pairs(strategies) do
  row.costs = { "task_elements", "most_task_elements", "launch_elements", "coalesced_items", "least_reordered",
    "launch_rounds" }
end

return strategies
