import os

import pytest

from secretgate.inventory import dotenv
from tests.policy.agent import seen
from tests.support import fake

pytest.importorskip("dotenv")
real = pytest.importorskip("tests.cli.test_move_behaviour")

# A and B stand for random text.
LINES = r"""P=AB
P='$AB'
P="$AB"
P: AB
P=A#B
P=AB #comment
P="A#B" # comment
P='A\'B'
P="A\"B"
P=A$$B
P="A$$B"
P="A\$B"
P=A\$B
P="A\nB"
P='A\nB'
P="A\\B"
P=`AB`
P="A"'B'
P='A'\''B'
export P=AB
declare -x P="AB"
P = AB
P=${OTHER:-AB}
P="${OTHER-AB}"
P=A${OTHER}B
P=AB;""".splitlines()
LOADERS = {
    dotenv.PYTHON: (lambda box, names: real.dotenv_values(box.project / ".env"), True),
    dotenv.BASH: (real.read_by_bash, real.PROGRAMS["bash"]),
    dotenv.NODE: (real.read_by_node, real.PROGRAMS["node"] and os.path.isdir(real.NODE_DOTENV)),
    dotenv.COMPOSE: (real.read_by_compose, real.PROGRAMS["docker-compose"]),
}


@pytest.mark.parametrize("loader", LOADERS)
def test_what_a_real_loader_reads_is_known(box, loader):
    read, is_installed = LOADERS[loader]
    if not is_installed:
        pytest.skip(f"{loader} is not installed")
    compared = 0
    for number, line in enumerate(LINES):
        halves = {"A": fake("k{alnum:7}", number), "B": fake("z{alnum:7}", -number - 100)}
        text = line.translate(str.maketrans(halves | {"P": "DB_PASSWORD"})) + "\n"
        if loader == dotenv.BASH and ("$$" in line or "`" in line or line.count("'") % 2):
            continue  # a process id, a command, or a syntax error
        box.write(".env", text)
        try:
            value = read(box, ["DB_PASSWORD"]).get("DB_PASSWORD") or ""
        except (TypeError, ValueError):
            continue  # the loader refuses this line
        if value:
            [assignment] = dotenv.assignments(text)
            raw = text[assignment.start : assignment.end]
            assert value == dotenv.read(loader, raw), line
            assert value not in seen(f"got {value} back", command="make"), line
            compared += 1
    assert compared > len(LINES) // 2


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_syntax(newline):
    lines = [
        "\ufeffA=one",
        "# B=comment",
        "",
        "export C = two words # note",
        "D='keeps # and \\n' # note",
        'E="line\\nbreak \\" \\\\n"',
        'F="first',
        'G=second"',
        "H= # nothing",
        "I=a#b=c",
        "not a pair = x",
    ]
    assert dotenv.values(newline.join(lines)) == {
        "A": "one",
        "C": "two words",
        "D": "keeps # and \\n",
        "E": 'line\nbreak " \\n',
        "F": "first\nG=second",
        "H": "",
        "I": "a#b=c",
    }


def test_a_value_under_a_dull_name_is_a_secret_if_a_secrets_name_refers_to_it(box):
    value = fake("{alnum:20}")
    box.write(".env", f"RAW={value}\nDB_PASSWORD=${{RAW}}\n")
    assert value not in seen(f"got {value}", command="make")
