# @package _global_
# Choosing h by cross-validation.
defaults:
  - override /dataset: curve
  - override /learner: kernel_smoother
hydra:
  sweeper:
    params:
      h: 0.01,0.02,0.04,0.07,0.1,0.15,0.2,0.3,0.5,0.7,1,auto
