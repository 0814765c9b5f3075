_target_: probe_learner.Probe
seed: ${seed}
