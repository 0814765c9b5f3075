# Two classes of words, d codes long: data for the Hamming distance.
_target_: nonparam.data.make_discrete
n: 400
d: 8
levels: 5
flip: 0.5
noise_features: 0
seed: null # null follows the run's seed
