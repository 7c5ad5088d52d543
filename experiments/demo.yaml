# yaml-language-server: $schema=../docs/experiment.schema.json
# Four model families on a table that comes with scikit-learn, so nothing is downloaded.
name: demo
datasets: [digits]
workloads: [cart, random_forest, adaboost, xgboost]
budget: {evaluations: 10}
