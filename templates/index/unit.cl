% -- Splits a unit of work into the coordinates `names`, which are listed outermost first. The last counts runs.
% -- Reads: unit. Declares: those names, item, NAME_at, and the item's scope `here`, which s points to.
% takes(names, extents, operands, family)
uint item = unit;
% for at = #names, 1, -1 do
const uint outer${at} = divide(item, job.by_loop[${#names - at}]);
%   local extent = at == #names and "job.runs" or ("(uint)%s"):format(extents[at]):gsub("s%->", "job.")
const int ${names[at]} = item - outer${at} * ${extent};
item = outer${at};
% end
% local rank = math.max(8 - #family.outputs[1].extents, 1)
% locate({ rank = rank, wide = true, period = "job.batch.period", levels = "job.batch.levels" },
%   operands, "item", "_at")
scope here = {
% for _, operand in ipairs(operands) do
%   local axes = #operand.form.extents
%   local function stride(place) return ("%s_info.delta[%d]"):format(operand, 8 - axes + place) end
    ${operand} + ${operand}_at, {${axes > 0 and each(axes, stride) or 0}},
% end
    {${job_sizes}},
% for index in ipairs(family.params) do
    param${index},
% end
};
const scope *const s = &here;
