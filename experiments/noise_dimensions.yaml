# @package _global_
# k-NN's error as features of pure noise are added to two useful ones.
defaults:
  - override /dataset: randn2d
  - override /learner: knn
  - override /evaluator: cv
k: 15
figures: [sweep]
hydra:
  sweeper:
    params:
      dataset.noise_features: 0,4,8,16,32,64,96,128
