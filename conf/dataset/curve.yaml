# A known curve on [a, b], plus normal noise.
_target_: nonparam.data.make_curve
task: smoother
n: 200
shape: sine # or line, step, chirp
noise: 0.3 # standard deviation
a: 0.0
b: 8.0
noise_features: 0
seed: null # null follows the run's seed
