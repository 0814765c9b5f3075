# @package _global_
# The histogram from two origins, each with bins too narrow, about right and too wide.
defaults:
  - override /dataset: randv2n
  - override /learner: histogram
hydra:
  sweeper:
    params:
      learner.origin: 0,1.5
      h: 0.1,0.6,3
