_target_: nonparam.Perceptron
task: classifier
rate: 1.0
epochs: 100
weights: null
shuffle: true
pocket: false
random_state: null
