from tests.axsolve.cases import assert_blocks_give_axps


def test_the_kernels_agree_with_the_listed_problem():
    assert_blocks_give_axps("boolean")
