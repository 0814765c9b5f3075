_target_: nonparam.KernelDensity
task: density
h: auto
kernel: gaussian
covariance: null # or estimate, or a matrix
