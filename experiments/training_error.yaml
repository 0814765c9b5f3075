# @package _global_
# The error on the training rows against the error on held-out rows, as k grows.
defaults:
  - override /dataset: randn2d
  - override /learner: knn
  - override /evaluator: cv
figures: [training]
hydra:
  sweeper:
    params:
      k: 1,3,5,7,11,15,21,31,45,65,91,131,191
