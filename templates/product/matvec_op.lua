-- matvec, which gen/lua/fusion/few_rows.lua puts beside a product. Its inputs are the rows; the weights as
-- [columns, k], with any scales and zero points; and a norm's scale and bias. Its family also has:
--
--   matrices   how many inputs the weights take
--   bits, block, quantises   as matmul_nbits has them
--   norm       "rms_norm" or "layer_norm", if it has one
--   pairs      its epilogue takes a result from each half of the columns

local headers = require("lib.headers")
local layer = require("layer.op")
local types = require("types")
local util = require("lib.util")

local LIMITS = headers.read("engines/product/matvec_job.h").limits
local LEAST_COLUMNS, K_MULTIPLE = 16, 32

local matvec = { op = { rules = "matvec", fusion = layer.fusion } }

local function new_fields(product, matrices, format, norm, pairs)
  local inputs = util.joined({ (norm or product).inputs[1] }, matrices)
  local vectors = norm and { table.unpack(norm.inputs, 2) } or {}
  inputs = util.joined(inputs, vectors)
  local family = util.merged(format, { op = "matvec", matrices = #matrices, norm = norm and norm.op.name, pairs = pairs,
    own_count = #inputs, strategies = { "product.matvec" },
    types = { input = inputs[1].type, weight = matrices[1].type, accumulator = types.f32, result = product.type } })
  family.name = ("matvec %s %s %s %s %s %s"):format(#matrices, format.bits, format.block, format.quantises, family.norm,
    pairs)
  return { op = matvec.op, signature = { family = family }, inputs = inputs, params = norm and norm.params or {},
    options = { matrices = { #matrices }, vectors = { #vectors }, pairs = pairs } }
end

-- What an op's `for_few_rows` gives. The matrices must be contiguous along k, with rows aligned to 16 bytes.
function matvec.form(product, matrices, format)
  local x = product.inputs[1]
  local k, columns = x.shape[#x.shape], matrices[1].shape[1]
  local fits = math.type(k) and k % (format.block or K_MULTIPLE) == 0 and k >= LIMITS.KILN_LONGEST_CHUNK
    and k + LIMITS.KILN_LONGEST_CHUNK <= LIMITS.KILN_KEPT_ELEMENTS
  if not fits or columns < LEAST_COLUMNS or (format.block or K_MULTIPLE) < K_MULTIPLE then
    return nil
  end
  return { takes_pairs = columns >= 2 * LEAST_COLUMNS, make = function(norm, pairs)
    return new_fields(product, matrices, format, norm, pairs)
  end }
end

local function traits(family, profile)
  local bits = family.bits or 8 * family.types.weight.size
  if profile.on_cpu then
    return { lanes = 16, elements = family.bits and 512 // bits or 16, record = { tile = 16 } }
  end
  local elements = math.min(128 // bits, 2 * math.max(profile.max_lanes, 4))
  local pairs_of_columns = profile.unroll // (family.norm and profile.has_few_registers and 4 or 2)
  local columns = math.min(math.max(pairs_of_columns, 1) * 2, LEAST_COLUMNS)
  return { lanes = elements, elements = elements, words = elements * bits // 32, columns = columns,
    record = { tile = family.pairs and columns // 2 or columns } }
end

matvec.strategy = { job = "engines/product/matvec_job.h", traits = traits,
  cpu = { template = "matvec/columns_cpu.cl" },
  gpu = { template = "matvec/columns_gpu.cl", tunes = { "unroll", "group", "waves" } } }

return matvec
