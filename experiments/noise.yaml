# yaml-language-server: $schema=../docs/experiment.schema.json
# How does label noise move the front? No model's true accuracy can pass 1 - noise.
name: noise
datasets:
  - generate: {boundary: circle, rows: 2000}
  - generate: {boundary: circle, rows: 2000, noise: 0.1}
  - generate: {boundary: circle, rows: 2000, noise: 0.2}
  - generate: {boundary: circle, rows: 2000, noise: 0.3}
  - generate: {boundary: parabola, points: gaussian, rows: 2000}
  - generate: {boundary: parabola, points: gaussian, rows: 2000, noise: 0.1}
  - generate: {boundary: parabola, points: gaussian, rows: 2000, noise: 0.2}
  - generate: {boundary: parabola, points: gaussian, rows: 2000, noise: 0.3}
workloads: [cart, xgboost]
budget: {evaluations: 50}
seeds: [0, 1, 2]
