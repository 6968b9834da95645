% -- Reports an index that lies outside the stage's extent `n`, if the stage has a site to report it from.
% takes(stage, index)
% if stage.named.site then
%   local report, fault = use("report_index", "library/report_index.cl", {}), stage.operands[#stage.operands]
${report}(s->${fault.name}, ${stage.named.site}, ${index}, ${stage.named.n});
% end
