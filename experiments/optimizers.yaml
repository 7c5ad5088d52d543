# yaml-language-server: $schema=../docs/experiment.schema.json
# Which optimizer is best across tables? Six optimizers need ten tables for any verdict at all.
name: optimizers
datasets:
  - iris
  - wine
  - breast_cancer
  - breast_cancer_ljubljana
  - credit_g
  - yeast
  - digits
  - steel_plates
  - spambase
  - {name: satimage, seeds: [0, 1, 2, 3, 4]}
  - {name: pendigits, seeds: [0, 1, 2, 3, 4]}
  - {name: letter, seeds: [0, 1, 2]}
optimizers: [ga, fga, gatc, tpe, random, auto]
budget: {evaluations: 200}
seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
sweep: false  # only some optimizers can learn from whole curves
