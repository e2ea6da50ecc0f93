import time

from secretgate.system.worker_pool import in_batches, in_workers


def test_a_slow_item_has_a_batch_to_itself():
    batches = list(in_batches(iter(range(3000)), is_slow=lambda item: item % 1000 == 700))

    assert all([item] in batches for item in (700, 1700, 2700))
    assert sorted(item for batch in batches for item in batch) == list(range(3000))


def test_a_lone_item_is_not_left_until_last(tmp_path):
    gate, served = tmp_path / "all listed", []

    def batches():
        yield from ([n, n] for n in range(20))
        yield [20]
        gate.touch()

    def task(batch, mark):
        deadline = time.monotonic() + 10
        while not gate.exists() and time.monotonic() < deadline:
            time.sleep(0.001)
        served.append(batch)
        return batch[0], len(served)

    turns = dict(in_workers(batches(), task, lambda item, cause: None, count=2))

    assert sorted(turns) == list(range(21))
    assert turns[20] == 2  # the next that its worker did
