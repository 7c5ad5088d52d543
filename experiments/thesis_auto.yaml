# yaml-language-server: $schema=../docs/experiment.schema.json
# evofront's defaults on the folds of thesis.yaml, for the four tables with a published figure.
name: thesis_auto
datasets: [iris, wine, breast_cancer, steel_plates]
validation: {folds: 10, test: 0, shuffle: false}
budget: {evaluations: 500}
seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
