"""What is remembered of formulas is bounded by their length, as well as their number."""

import gc

import rollseal
from rollseal.formulas.caches import MAX_CHARACTERS, cached_by_text
from rollseal.formulas.tree import Parsed


def test_long_formulas_leave_few_trees_behind():
    for number in range(3 * MAX_CHARACTERS // 1000):
        rollseal.roll(f"{number:04}+{{1}}k #{'x' * 985}")
    trees = [each for each in gc.get_objects() if type(each) is Parsed]
    assert 0 < sum(each.comment_at == 10 for each in trees) <= MAX_CHARACTERS // 990


def test_a_text_is_worked_out_once_even_as_the_cache_starts_afresh():
    worked = []
    cached = cached_by_text(most=1024)(worked.append)
    texts = [f"{number:01000}" for number in range(120)]
    for text in texts:
        cached(text)
        cached(text)
    assert worked == texts
    assert cached.cache_info().currsize == 20


def test_a_cache_that_was_cleared_has_all_its_room_again():
    cached = cached_by_text(most=1024)(len)
    cached("x" * (MAX_CHARACTERS - 1))
    cached.cache_clear()
    cached("a")
    cached("b")
    assert cached.cache_info().currsize == 2
