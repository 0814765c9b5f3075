_target_: nonparam.NaiveDensity
task: density
h: auto
