-- What the map engine's templates share.

local layouts = require("map.pixel_layouts")

return function(h, program)
  h.pixel_layouts = layouts

  -- A move's variant k computes up to 2k levels with no branch. The planner gives unused ones a delta of 0.
  function h.rows_walk(variant)
    local walk = h.job_walk(variant and math.min(2 * variant + 1, 8) or program.limits.KILN_ROWS_RANK)
    walk.exact = variant
    return walk
  end

  -- An operand's offset of one lane. map/crossings.cl declares what it reads.
  function h.lane_offset(operand, lane)
    local rows = ("((%s + lead) * job.reciprocal >> 16)"):format(lane)
    return operand:with(lane == 0 and "@_at" or ("(int)(@_at + %s * (uint)@_info.delta[0] + %s * (uint)@_info.delta[1]"
      .. " + (%s >= plane_left ? @_jump : 0))"):format(lane, rows, lane))
  end

  function h.pixels_walk()
    return h.job_walk(program.limits.KILN_PIXELS_RANK)
  end

  -- Whether an input has a layout, by the kernel's NAME_pixel and NAME_channel strides.
  function h.has_layout(input, layout, channels)
    local pixel, channel = layout.strides(channels)
    local test = ("%s_pixel == %d"):format(input, pixel)
    return channel and ("%s && %s_channel == %d"):format(test, input, channel) or test
  end

  -- One channel of the pixels, `width` elements apart, in the vectors raw0, raw1 and so on.
  function h.channel_lanes(input, width, channel, backwards)
    return input:pack(input:build(function(pixel)
      return h.lane_of("raw", (backwards and input.lanes - 1 - pixel or pixel) * width + channel, input.lanes)
    end))
  end
end
