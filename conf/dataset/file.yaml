# Your own table: see docs/data.md. Null settings are found from the file.
_target_: nonparam.data.read_dataset
path: ???
target: null
features: null
split: null
test_path: null
group: null
missing: refuse # or drop, median
sheet: null
encoding: null
separator: null
decimal: null
header: null
categorical: null
letter_case: null
