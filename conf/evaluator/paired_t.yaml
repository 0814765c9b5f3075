# Two algorithms on the same folds.
name: paired_t
confidence: 0.95
method: default # or textbook
measure: null # null suits the learner
folds: 10
