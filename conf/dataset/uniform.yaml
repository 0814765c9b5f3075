# Uniform on [a, b] in each of d features.
_target_: nonparam.data.make_uniform
task: density
n: 300
d: 1
a: 0.0
b: 1.0
seed: null # null follows the run's seed
