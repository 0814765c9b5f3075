_target_: nonparam.HistogramDensity
task: density
h: auto
origin: 0.0
