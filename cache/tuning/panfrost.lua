-- Mesa's driver for Mali. Never timed.
local tuning = built_in "mali"
tuning.match.vendor = "Arm"
table.insert(tuning.default.features, "mesa")
return tuning
