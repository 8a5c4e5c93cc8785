# The settings of a validation. Paths are relative to this file.
# Run it with: concordant run --config config.yaml

builtin: true # test on the datasets that come with concordant

implementations:
  my_implementation:
    path: my_implementation.py
    # python: .venv/bin/python       # run it in your own environment, which needs only NumPy
    # timeout: 60                    # the seconds that one call may take
    # conventions:                   # where your definitions differ from concordant's
    #   mcnemar: [continuity]
    # digits: 6                      # require fewer than 8 correct digits, and say why
    # reason: the optimiser stops at 1e-7
    # known_failures: known-failures.yaml    # written by `concordant accept results`

  # A program in any language, which exchanges CSV files with concordant:
  # my_program:
  #   command: [Rscript, my_program.R]

  # Numbers that other software printed, in the columns dataset, method, quantity, term, value:
  # my_analysis:
  #   results: results.csv

# Your own data, checked beside the built-in datasets:
# datasets:
#   my_study:
#     path: study.csv
#     formula: case ~ smoking + age + strata(set)
#     methods: [clogit]              # by default, all that apply

# More datasets to test on, such as those that `concordant hunt` saves:
# corpus: [findings]

# Also run statsmodels, SciPy and pingouin, which do not affect the verdict:
# survey: true

# The significant digits on which two numbers must agree:
# criteria:
#   digits: 8

# What the report says of itself:
# report:
#   title: Validation of my implementation
#   organisation: My organisation
