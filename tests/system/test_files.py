import pytest

from secretgate.system.atomic_write import write_atomic


def test_a_failed_write_names_the_target_and_leaves_no_draft(box):
    folder = box.write("target/a", "").parent
    with pytest.raises(OSError) as caught:
        write_atomic(str(folder), b"")
    assert caught.value.filename == folder.as_posix()
    assert list(box.project.iterdir()) == [folder]
