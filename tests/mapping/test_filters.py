import numpy as np
import pytest
from scipy import ndimage

from express_eqa.mapping.filters import blurred, closed, connected


@pytest.mark.parametrize("side", [1, 2, 3, 4, 7])
def test_closing_is_scipys(side):
    mask = np.random.default_rng(side).random((23, 31)) < 0.2
    assert (closed(mask, side) == ndimage.grey_closing(mask, size=side, mode="constant")).all()


@pytest.mark.parametrize("sigma", [0, 0.7, 5])
@pytest.mark.parametrize("shape", [(16, 16), (80, 48)])
def test_the_blur_is_scipys(sigma, shape):
    values = np.zeros(shape)
    values[:9, 5:] = np.random.default_rng(0).random((9, shape[1] - 5))
    assert blurred(values, sigma) == pytest.approx(ndimage.gaussian_filter(values, sigma), abs=1e-15)


@pytest.mark.parametrize("seed", range(5))
def test_what_is_connected_is_what_scipy_labels_alike(seed):
    mask = np.random.default_rng(seed).random((23, 31)) < 0.62
    labels, _ = ndimage.label(mask)
    assert (connected(mask, (9, 9)) == (mask & (labels == labels[9, 9]))).all()
