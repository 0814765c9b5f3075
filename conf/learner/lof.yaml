_target_: nonparam.LocalOutlierFactor
task: outlier
k: 20
variant: breunig
threshold: 1.5
metric: euclidean
index: auto
random_state: null
