_target_: hydra_plugins.nonparam_plugin.AxisSweeper
params: null # an overlay's sweeps: {key: values as typed on the command line}
