-- Mesa's driver for Adreno, and clvk on it. Never timed.
local tuning = built_in "adreno"
tuning.match.vendor = "Qualcomm"
table.insert(tuning.default.features, "mesa")
return tuning
