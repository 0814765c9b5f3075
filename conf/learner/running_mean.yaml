_target_: nonparam.RunningMean
task: smoother
h: auto
