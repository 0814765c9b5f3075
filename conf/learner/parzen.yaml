_target_: nonparam.ParzenClassifier
task: classifier
h: auto
kernel: gaussian
