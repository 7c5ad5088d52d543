# yaml-language-server: $schema=../docs/experiment.schema.json
# Is a tree the right model at all? Every family, on shapes that suit different ones.
name: families
datasets:
  - generate: {boundary: line, rows: 600, noise: 0.1}
  - generate: {boundary: ellipse, rows: 600, noise: 0.1}
  - generate: {boundary: hyperbola, rows: 600, noise: 0.1}
  - digits_4_8
workloads:
  - cart
  - random_forest
  - extra_trees
  - bagging
  - adaboost
  - gradient_boosting
  - xgboost
  - knn
  - svm
  - perceptron
  - pocket
  - logistic
  - least_squares
budget: {evaluations: 15}
