_target_: nonparam.KNNDensity
task: density
k: 5
metric: euclidean
index: auto
random_state: null
