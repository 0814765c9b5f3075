_target_: nonparam.RunningLine
task: smoother
h: auto
kernel: gaussian
