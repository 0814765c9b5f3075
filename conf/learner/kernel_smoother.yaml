_target_: nonparam.KernelSmoother
task: smoother
h: auto
kernel: gaussian
