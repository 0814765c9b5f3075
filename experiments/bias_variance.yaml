# @package _global_
# A wider kernel trades variance for bias.
defaults:
  - override /dataset: curve
  - override /learner: kernel_smoother
figures: [bias_variance]
hydra:
  sweeper:
    params:
      h: logrange(0.02,2,15)
