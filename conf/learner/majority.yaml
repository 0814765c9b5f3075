_target_: nonparam.MajorityClassifier
task: classifier
