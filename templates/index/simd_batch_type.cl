// The totals of neighbouring pixels of a reduction.
% takes(name, stage)
typedef struct {
% for index, term in ipairs(stage.formula.terms) do
    ${term.storage} totals${index}[${formatter_of(stage):slots(term)}][${line_length}];
%   if stage.formula.combine.beats then
    int places${index}[${formatter_of(stage):slots(term)}][${line_length}];
%   end
% end
    uint count;
} ${name};
