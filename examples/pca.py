"""Principal components, between element-wise steps: a script for `breakeven watch`."""

import numpy as np

samples = np.random.default_rng(1).standard_normal((3000, 600))
for _ in range(3):
    variances, axes = np.linalg.eigh(samples.T @ samples)
    samples = np.tanh(samples @ axes)
print(f"the largest variance is {variances[-1] / len(samples):.3f}")
