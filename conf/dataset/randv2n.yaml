# Two normal clusters on a line: counts n, means s, variances r.
_target_: nonparam.data.make_randv2n
n1: 120
s1: -2.0
r1: 0.5
n2: 180
s2: 1.5
r2: 1.5
n: null # rescales the counts
noise_features: 0
seed: null # null follows the run's seed
