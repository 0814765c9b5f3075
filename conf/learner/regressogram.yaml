_target_: nonparam.Regressogram
task: smoother
h: auto
origin: 0.0
