# @package _global_
# Local outlier factors on a tight and a loose cluster.
defaults:
  - override /dataset: outliers
  - override /learner: lof
