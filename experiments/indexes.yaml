# @package _global_
# Linear scan, kd-tree and LSH: time and recall as the dimension grows.
defaults:
  - override /dataset: randn2d
  - override /learner: knn
dataset: {n: 10000}
figures: [search]
hydra:
  sweeper:
    params:
      index: brute,kdtree,lsh
      dataset.noise_features: 0,2,6,14,30
