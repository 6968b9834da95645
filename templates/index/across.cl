% -- The loops of an indexed reduction. A term that does not depend on the channel has one total. If it `is_batched`,
% -- the totals of neighbouring pixels lie side by side in a SIMD batch. Reads: the pixel's coordinates; if it is
% -- batched, batch, first and end. Declares: count; if it is not batched, totalsN[] and maybe placesN[] for each term
% -- N.
% takes(stage, formatter, at, is_batched)
% local combine, x = stage.formula.combine, at[stages.inner_place(stage)]
% for index, term in ipairs(stage.formula.terms) do
%   local slots, identity = formatter:slots(term), identity_of(combine, term, formatter)
%   if is_batched then
for (int ${x} = first; ${x} < end; ${x}++) {
%     for slot = 0, slots - 1 do
%       origin(combine.origin)
    batch->totals${index}[${slot}][${x} - first] = ${identity};
%       if combine.beats then
    batch->places${index}[${slot}][${x} - first] = 0;
%       end
%     end
}
%   else
%     origin(combine.origin)
${term.storage} totals${index}[${slots}] = {${each(slots, function() return identity end)}};
%     if combine.beats then
int places${index}[${slots}] = {0};
%     end
%   end
% end
uint count = 0;
% include("index/across_loop.cl", { stage = stage, formatter = formatter, at = at, is_batched = is_batched, level = 1 })
