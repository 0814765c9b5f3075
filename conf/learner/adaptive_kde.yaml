_target_: nonparam.AdaptiveKernelDensity
task: density
k: 5
kernel: gaussian
index: auto
random_state: null
