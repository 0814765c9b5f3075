_target_: nonparam.CondensedNN
task: classifier
penalty: 0.0
metric: euclidean
random_state: null
