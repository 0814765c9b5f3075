# Normal in each of d independent features.
_target_: nonparam.data.make_normal
task: density
n: 300
d: 1
mean: 0.0
variance: 1.0
seed: null # null follows the run's seed
