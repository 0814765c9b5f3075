# One learner on one held-out part.
name: binomial
confidence: 0.95
method: default # or wilson, textbook
measure: null # null suits the learner
side: both # or upper
