from delenda.model.backoff import Backoff


def test_waits_grow_to_the_limit_and_stay_there():
    waits = map(Backoff(1.0, longest=300).after, (1, 2, 3, 9, 10, 10**9))
    assert list(waits) == [1, 2, 4, 256, 300, 300]


def test_waits_grow_with_the_age_of_the_trouble():
    waits = map(Backoff(0.25, longest=60, factor=1.5).after_lasting, (-5, 0, 10, 86400))
    assert list(waits) == [0.25, 0.25, 5, 60]


def test_limit_below_the_first_wait_holds():
    backoff = Backoff(0.25, longest=0.1)
    assert (backoff.after(1), backoff.after_lasting(0)) == (0.1, 0.1)
