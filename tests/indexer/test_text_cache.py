import tracemalloc

import pytest

from numseek.indexer.records.names import field_key, role_of
from numseek.indexer.records.values import name_key
from numseek.indexer.terms import key_of
from numseek.indexer.text_cache import text_cache


def retained(function, count, length):
    tracemalloc.start()
    try:
        for number in range(count):
            function(f"{number}{'x' * length}")
        return tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("function", [field_key, role_of, name_key, key_of])
def test_a_long_name_is_not_kept(function):
    assert retained(function, 10, 100_000) < 300_000


def test_many_names_are_kept_within_a_bound():
    assert retained(text_cache(len), 5000, 9000) < 10_000_000
