# A tight and a loose cluster, with labelled outliers.
_target_: nonparam.data.make_outliers
task: outlier
n: 300
fraction: 0.04
seed: null # null follows the run's seed
