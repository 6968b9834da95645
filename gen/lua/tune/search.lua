-- The tuner's search. It varies one parameter of each strategy at a time, and keeps a value only
-- if every trial gave the right output and they ran clearly faster together.

local engines = require("engines")
local programs = require("expand.programs")
local util = require("lib.util")

-- Less than this may be noise.
local CLEAR_GAIN = 1.015

local NO_TIME = "the time ran out before anything was timed; raise --budget"

local CHOICES = {
  runs = { vector_bytes = { 32, 64 }, run = { 1024, 4096, 16384 }, unroll = { 1, 2, 4, 8 }, waves = { 2, 8, 32 },
    tile_bytes = { 4096, 16384, 65536 } },
  interleaved = { group = { 64, 128, 256 }, vector_bytes = { 8, 16, 32 }, run = { 1, 2, 4 }, unroll = { 2, 4, 8 },
    waves = { 8, 16, 32, 64 }, tile_bytes = { 4096, 8192, 16384 }, max_lanes = { 4, 8, 16 } },
}

local function widest(signature)
  local size = signature.family.output and signature.output.size or 1
  for _, type in ipairs(signature.inputs) do
    size = math.max(size, type.size)
  end
  return size
end

local function kernel_name(signature, strategy, problem)
  return ("%s_%s%s"):format(signature.family.name, engines.strategies[strategy].short, problem.variant or "")
end

-- The manifest's narrowest and widest signatures that have the strategy stand for all of them.
local function can_run(signature, problem, device)
  if problem.op and signature.op.name ~= problem.op then
    return false
  elseif signature.family.needs_f64 and not device.has_f64 then
    return false
  end
  return signature.default and #signature.inputs >= (problem.second and 2 or 1)
end

-- The signatures with the narrowest elements, and with the widest of up to four bytes.
local function representatives(request, strategy, problem, device, profile)
  local narrow, wide
  for _, key in ipairs(util.sorted_keys(request.signatures)) do
    local signature = request.signatures[key]
    local kernel = request.kernels[kernel_name(signature, strategy, problem)]
    local has_kernel = kernel and kernel.strategy == strategy and engines.suits(kernel, profile)
    if has_kernel and can_run(signature, problem, device) then
      local size = widest(signature)
      if not narrow or size < widest(narrow) then
        narrow = signature
      end
      if not wide or (size >= widest(wide) and size <= 4) then
        wide = signature
      end
    end
  end
  if wide == narrow then
    return { narrow }
  end
  return { narrow, wide }
end

local function new_subject(strategy, start)
  local algorithm = engines.algorithm(strategy, start)
  return { strategy = strategy, best = start, trials = {}, kernels = {}, general = {},
    adjust = algorithm.adjust, tunes = util.map(algorithm.tunes or {}, function(name)
      return CHOICES[start.deal][name] and name
    end) }
end

-- The strategies that the user's pipelines spend their time in, of those that `is_free` allows. They are timed on the
-- pipelines. Gives nil if the time ran out.
local function subjects_of_pipelines(request, start, measure, is_free)
  local kernels, general, subjects = {}, {}, {}
  for key, kernel in pairs(request.kernels) do
    local strategy = kernel.strategy
    if kernel.is_in_own_pipeline and engines.suits(kernel, start[strategy]) then
      kernels[key], general[key] = kernel, engines.strategies[strategy].always and kernel or nil
      local subject = util.merged(new_subject(strategy, start[strategy]),
        { trials = { { op = "" } }, kernels = kernels, general = general })
      subjects[strategy] = #subject.tunes > 0 and is_free(strategy) and subject or nil
    end
  end
  local trial = { op = "", tag = "start" }
  if next(subjects) and not measure({ { tag = trial.tag, programs = programs(kernels, start) },
    { tag = "reference", programs = programs(general, start) } }, { trial }) then
    return nil
  elseif trial.failure then
    io.stderr:write(("note: the pipelines are not timed: %s\n"):format(trial.failure))
  end
  return util.map(util.sorted_keys(subjects), function(strategy)
    return (trial.busy or ""):find(" " .. strategy .. " ", 1, true) and subjects[strategy] or nil
  end)
end

local function subject_of_calls(request, strategy, device, start)
  local algorithm, subject = engines.algorithm(strategy, start), new_subject(strategy, start)
  for index, sample in ipairs(algorithm.trials and algorithm.trials(device.trial_bytes) or {}) do
    for _, signature in ipairs(representatives(request, strategy, sample, device, start)) do
      local problem, family = algorithm.trials(device.trial_bytes // widest(signature))[index], signature.family
      table.insert(subject.trials, {
        op = signature.op.name, strategy = strategy, output = signature.output.id, options = problem.options or {},
        inputs = util.map(signature.inputs, function(type, number)
          return { type = type.id, shape = number > 1 and problem.second or problem.shape }
        end),
      })
      local name = kernel_name(signature, strategy, problem)
      subject.kernels[name] = request.kernels[name]
      for key, kernel in pairs(request.kernels) do
        local is_member = kernel.family.name == family.name or kernel.family.name == (family.finish or {}).name
        if is_member and engines.strategies[kernel.strategy].always then
          subject.general[key] = kernel
        end
      end
    end
  end
  if #subject.trials == 0 then
    return nil
  end
  return subject
end

-- The present parameters come first, so that they are timed beside the others.
local function candidates_of(subject, parameter, device)
  local list = { subject.best }
  for _, value in ipairs(CHOICES[subject.best.deal][parameter]) do
    if value ~= subject.best[parameter] and (parameter ~= "group" or value <= device.max_group) then
      list[#list + 1] = util.merged(subject.best, { [parameter] = value })
      if subject.adjust then
        subject.adjust(list[#list], parameter)
      end
    end
  end
  return list
end

-- The geometric mean, or nil if a trial failed or never ran.
local function score(subject, parameter, candidate)
  local logarithms = 0
  for _, trial in ipairs(candidate.trials) do
    if trial.failure then
      io.stderr:write(("rejected %s with %s = %d: %s\n"):format(subject.strategy, parameter,
        candidate.parameters[parameter], trial.failure))
    end
    if (trial.gbps or 0) == 0 then
      return nil
    end
    logarithms = logarithms + math.log(trial.gbps)
  end
  return math.exp(logarithms / #candidate.trials)
end

local function keep_best(sweep)
  local subject, bar = sweep.subject, nil
  for index, candidate in ipairs(sweep.candidates) do
    local gbps = score(subject, sweep.parameter, candidate)
    if gbps and gbps > (bar or 0) then
      subject.best, subject.gbps = candidate.parameters, gbps
      bar = index == 1 and gbps * CLEAR_GAIN or gbps
    end
  end
end

-- Bakes and times a batch of sweeps together. Returns whether time is left.
local function run_sweeps(sweeps, resolve, measure)
  local base, general, variants, trials = resolve(), {}, {}, {}
  for _, sweep in ipairs(sweeps) do
    local subject = sweep.subject
    local kernels = util.merged(subject.general, subject.kernels)
    general = util.merged(general, subject.general)
    for _, candidate in ipairs(sweep.candidates) do
      local list = programs(kernels, resolve({ [subject.strategy] = candidate.parameters }))
      candidate.tag, candidate.trials = "variant " .. #variants, {}
      variants[#variants + 1] = { tag = candidate.tag, programs = list }
    end
    for _, trial in ipairs(subject.trials) do
      for _, candidate in ipairs(sweep.candidates) do
        trials[#trials + 1] = util.merged(trial, { tag = candidate.tag })
        table.insert(candidate.trials, trials[#trials])
      end
    end
  end
  variants[#variants + 1] = { tag = "reference", programs = programs(general, base) }
  local time_left = measure(variants, trials)
  for _, sweep in ipairs(sweeps) do
    keep_best(sweep)
  end
  return time_left
end

local function search(subjects, device, resolve, measure)
  local rounds = 0
  for _, subject in ipairs(subjects) do
    rounds = math.max(rounds, #subject.tunes)
  end
  for round = 1, rounds do
    local sweeps = {}
    for index, subject in ipairs(subjects) do
      local parameter = subject.tunes[round]
      if parameter then
        local candidates = util.map(candidates_of(subject, parameter, device), function(parameters)
          return { parameters = parameters }
        end)
        table.insert(sweeps, { subject = subject, parameter = parameter, candidates = candidates })
      end
      if #sweeps == device.jobs or (index == #subjects and #sweeps > 0) then
        if not run_sweeps(sweeps, resolve, measure) then
          return false
        end
        sweeps = {}
      end
    end
  end
  return true
end

local function format_table(subjects, device, finished)
  local lines = {
    ("-- Made by `kiln tune` with driver %s%s."):format(device.driver:gsub("%c", " "),
      finished and "" or "; the time ran out before the search did"),
    "-- Each figure is the geometric mean of that strategy's trials, or of the pipelines' runs.",
    "return {",
    ("  match = { kind = %q, vendor = %q, device = %q },"):format(device.kind, device.vendor, device.device),
  }
  for _, subject in ipairs(subjects) do
    local values = util.map(subject.tunes, function(name)
      return ("%s = %d"):format(name, subject.best[name])
    end)
    if subject.gbps then
      local line = ("  [%q] = { %s }, -- %.1f GB/s"):format(subject.strategy, table.concat(values, ", "), subject.gbps)
      table.insert(lines, line)
    end
  end
  if #lines == 4 then
    error(finished and "no variant ran correctly" or NO_TIME, 0)
  end
  return table.concat(lines, "\n") .. "\n}\n"
end

return function(request, device, measure, resolve)
  local start = resolve()
  local of_calls = util.map(util.sorted_keys(engines.strategies), function(strategy)
    return subject_of_calls(request, strategy, device, start[strategy])
  end)
  -- A probe whose sizes were drawn may be tiny, so it does not replace a strategy's trials.
  local has_trials = util.set(util.column(of_calls, "strategy"))
  local of_pipelines = subjects_of_pipelines(request, start, measure, function(strategy)
    return device.has_probe or not has_trials[strategy]
  end) or error(NO_TIME, 0)
  local is_taken = util.set(util.column(of_pipelines, "strategy"))
  of_calls = util.filter(of_calls, function(subject) return not is_taken[subject.strategy] end)
  local subjects = util.joined(of_pipelines, of_calls)
  if #subjects == 0 then
    error("the manifest has no kernel with anything to tune", 0)
  end
  local finished = search(of_pipelines, device, resolve, measure) and search(of_calls, device, resolve, measure)
  local text = format_table(subjects, device, finished)
  io.stdout:write(text)
  return text
end
