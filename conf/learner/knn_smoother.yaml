_target_: nonparam.KNNRegressor
task: smoother
k: 5
metric: euclidean
index: auto
random_state: null
