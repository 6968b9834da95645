import pytest


@pytest.fixture(autouse=True)
def every_fast_kernel_compiles(recwarn):
    """It is to a bake folder what --strict is to a build."""
    yield
    left_out = [str(each.message) for each in recwarn if "left out" in str(each.message)]
    # The compiler in NVIDIA's driver lacks wgmma.
    assert not [each for each in left_out if "not supported on .target" not in each]
