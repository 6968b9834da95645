-- What a manifest may spend beyond the fixed limits of gen/generate/limits.c. It earns time and memory by real work:
-- the size of its files, and its calls. Those are limited too, so a manifest that loops for ever still stops soon.

local host = require("host")

local PER_MIB_OF_TEXT = { seconds = 0.25, bytes = 16 << 20 }
local PER_TENSOR = { seconds = 50e-6, bytes = 2 << 10 }
local PER_CALL = { seconds = 500e-6, bytes = 16 << 10 }
local CALLS_PER_GRANT = 256
local LEAST_CALLS, TEXT_BYTES_PER_CALL = 100000, 16

local budget = {}
local text_bytes, calls, weights_read = 0, 0, {}

function budget.add_text(text)
  local mib = #text / (1 << 20)
  text_bytes = text_bytes + #text
  host.extend_limits(mib * PER_MIB_OF_TEXT.seconds, mib * PER_MIB_OF_TEXT.bytes)
end

function budget.add_weights(path, tensor_count)
  local real = host.real_path(path) or path
  if not weights_read[real] then
    weights_read[real] = true
    host.extend_limits(tensor_count * PER_TENSOR.seconds, tensor_count * PER_TENSOR.bytes)
  end
end

-- Of one pipeline. A loop may make some, and a long manifest as many as it could spell out.
function budget.most_calls()
  return math.min(math.max(LEAST_CALLS, text_bytes // TEXT_BYTES_PER_CALL), host.max_nodes)
end

function budget.add_call()
  calls = calls + 1
  if calls % CALLS_PER_GRANT == 0 and calls <= budget.most_calls() then
    host.refill_limits(CALLS_PER_GRANT * PER_CALL.seconds, CALLS_PER_GRANT * PER_CALL.bytes)
  end
end

return budget
