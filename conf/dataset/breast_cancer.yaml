# Bundled with scikit-learn.
_target_: nonparam.data.load_bundled
name: breast_cancer
