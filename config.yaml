# The settings of `./run` and `snakemake`. docs/configuration.md explains every key.
format: 1

builtin: true         # test on the datasets under reference/

criteria:
  digits: 8           # the significant digits on which two numbers must agree

datasets:
  # my_study:
  #   path: study.csv
  #   formula: case ~ smoking + strata(set)

implementations:
  # mine:
  #   path: my_implementation.py
