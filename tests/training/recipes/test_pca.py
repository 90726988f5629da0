import numpy as np
import pytest
from sklearn.decomposition import PCA

from herbscan.training.samples.pca import Pca


def centred(shape):
    rows = np.random.default_rng(0).normal(size=shape)
    return rows - rows.mean(axis=0)


@pytest.mark.parametrize("shape", [(12, 40), (40, 12)])
def test_components_are_those_of_scikit_learn(shape):
    rows = centred(shape)
    ours, theirs = Pca(rows, 5), PCA(5, svd_solver="full").fit(rows)
    np.testing.assert_allclose(abs(theirs.components_ @ ours.loadings), np.eye(5), atol=1e-9)
    np.testing.assert_allclose(ours.sums_of_squares, theirs.singular_values_**2)


def test_scaled_loadings_have_the_covariance_of_the_rows():
    rows = centred((12, 40))
    scaled = Pca(rows).scaled_loadings
    assert len(scaled) == 11
    np.testing.assert_allclose(scaled.T @ scaled, rows.T @ rows, atol=1e-9)


@pytest.mark.parametrize("shape", [(3, 8), (8, 3)])
def test_equal_rows_have_no_components(shape):
    pca = Pca(np.zeros(shape))
    assert pca.loadings.shape == pca.whitening(0.01).shape == (shape[1], 0)
