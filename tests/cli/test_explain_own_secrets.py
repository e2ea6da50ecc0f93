"""`rules explain` agrees with the hooks on the user's own secrets."""

from tests.support import fake

VALUE = fake("{alnum:24}")


def test_a_value_that_no_rule_knows_is_explained_by_its_source(box):
    box.write(".env", f"API_TOKEN={VALUE}\n")
    box.write("app.py", f"x = '{VALUE}'\ny = '{VALUE[3:18]}'\n")
    done = box.run("rules", "explain", "app.py")
    whole, piece = done.stdout.splitlines()
    assert done.returncode == 1
    assert whole.endswith("known-value (high): it is one of your own secrets, from .env")
    assert piece.startswith("app.py:2:6: flagged by known-piece (high): it is part of one")


def test_an_untracked_dotenv_file_is_not_called_a_test(box):
    box.git("init", "-q")
    box.write(".env.test", f"API_TOKEN={VALUE}\n")
    box.write("tests/settings.py", f"API_TOKEN = '{VALUE}'\n")
    assert "This is a test" not in box.run("rules", "explain", ".env.test").stdout
    assert "This is a test" in box.run("rules", "explain", "tests/settings.py").stdout
