# One learner over folds.
name: cv
confidence: 0.95
method: default # or textbook
measure: null # null suits the learner
folds: 10
