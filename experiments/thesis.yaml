# yaml-language-server: $schema=../docs/experiment.schema.json
# The protocol of Felipe Reis's thesis: unshuffled 10-fold accuracy on all rows, and no test set.
# These scores are the ones that the search selects on, so they flatter.
name: thesis
datasets:
  - iris
  - wine
  - breast_cancer            # Wisconsin, which the thesis's programs load
  - breast_cancer_ljubljana  # the one that its text describes
  - steel_plates
  # An evaluation on these two takes seconds, so they get fewer seeds and a smaller budget.
  - {name: madelon, seeds: [0, 1], budget: {evaluations: 40}}
  - {name: isolet, seeds: [0], budget: {evaluations: 16}}
workloads:
  - name: cart
    space:  # its seventh gene, presort, has left scikit-learn
      criterion: [gini, entropy]
      splitter: [best, random]
      max_depth: {low: 1, high: 50, log: true}  # 50 stands for its "none": full trees here reach 25
      min_samples_split: {low: 2, high: 255, log: true}
      min_samples_leaf: {low: 1, high: 255, log: true}
      min_weight_fraction_leaf: {low: 0.0, high: 0.5, step: 0.1}
optimizers:
  - {name: ga, population: 100, children: 8, ranking: scalar}
  - {name: fga, population: 100, children: 8, ranking: scalar}
  - {name: gatc, population: 100, children: 8, ranking: scalar}
  - tpe
  - random
  - auto
validation: {folds: 10, test: 0, shuffle: false}
budget: {evaluations: 500}
seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
sweep: false
default_model: true
