import pytest

from tests.support.run_agents import write_dataset


@pytest.fixture(scope="package")
def dataset(tmp_path_factory):
    """Four questions about the fridge, in two flats by turns. The scenes lie beside the file."""
    return write_dataset(tmp_path_factory.mktemp("training"), count=4)
