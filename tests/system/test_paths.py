import os
import random

from secretgate.system import paths


def test_paths(box):
    (box.project / "a/b").mkdir(parents=True)
    (box.project / "link").symlink_to("a/b")
    rng = random.Random(0)
    for _ in range(300):
        name = "/".join(rng.choices(["a", "b", "link", ".", "..", "missing"], k=rng.randint(1, 7)))
        assert paths.absolute(name) == os.path.realpath(name)
        assert paths.lexical(name, "/x/y") == os.path.normpath(f"/x/y/{name}")
