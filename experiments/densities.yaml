# @package _global_
# Four density estimates, each undersmoothed, about right and oversmoothed.
defaults:
  - override /dataset: randv2n
hydra:
  sweeper:
    params:
      learner: naive,kde,knn_density,adaptive_kde
      h: 0.05,0.4,2
      k: 5,30,150
