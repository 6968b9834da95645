% -- Loads an input's next vector of pixels, in the output's order.
% -- Reads: NAME_at, NAME_channel and, on a GPU, roomy. Declares: NAME_raw0 and so on. Sets NAME_0 and so on.
% takes(input, layout, channels)
% local lanes, raw = input.lanes, input:with("@_raw")
% local start = plus("@ + @_at", layout.start(channels, lanes))
% for part = 0, layout.vectors(channels) - 1 do
%   local pointer = layout == pixel_layouts.planes and plus(start, part, "@_channel") or plus(start, part * lanes)
const ${input.vector} ${raw}${part} = ${input:load(pointer, "roomy")};
% end
% for part = 0, channels - 1 do
%   local function source(l)
%     local at = part * lanes + l
%     return lane_of(raw, layout.position(at // channels, at % channels, channels, lanes), lanes)
%   end
${input}_${part} = ${input:pack(layout == pixel_layouts.dense and raw .. part or input:build(source))};
% end
