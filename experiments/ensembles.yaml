# yaml-language-server: $schema=../docs/experiment.schema.json
# The four workloads side by side: at which size does each family lead?
name: ensembles
datasets: [breast_cancer, credit_g, yeast, digits, steel_plates, spambase]
workloads: [cart, random_forest, adaboost, xgboost]
budget: {evaluations: 150}
seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
