_target_: nonparam.KNNClassifier
task: classifier
k: 5
metric: euclidean
index: auto
random_state: null
