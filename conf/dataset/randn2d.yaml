# Normal clusters in the plane, labelled by cluster.
_target_: nonparam.data.make_randn2d
p: # a row for each cluster: count, mean x, mean y, variance x, variance y
  - [200, 0.0, 0.0, 3.0, 0.3]
  - [200, 0.7, 0.3, 0.3, 3.0]
n: null # rescales the counts
noise_features: 0
seed: null # null follows the run's seed
