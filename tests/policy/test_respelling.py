"""What we predict for harmless words and here-documents is what bash does with them."""

import random
import shutil
import subprocess

import pytest

from secretgate.shell.script import Script
from tests.policy.agent import rule, shell
from tests.support import github_token

OPENINGS = [
    "cat > {file} {operator}",
    "cat {operator} > {file}",
    "cat {operator}>{file}",
    "cat {operator} | tee {file} > /dev/null",
    "cat > {file} {operator}; echo it\\'s > {file}2",
    "cat > {file} {operator} && echo '<<x' > {file}2 # don't",
    "n=$((1 << 2)); if true; then cat > {file} {operator}",
    'echo "$(cat {operator}',
    'echo "$(case a in a) cat {operator}',
]
CLOSINGS = {"n=": "fi\n", 'echo "$(cat': ')" > {file}\n', 'echo "$(case': ';; esac)" > {file}\n'}
DELIMITERS = ["EOF", "'EOF'", '"EOF"', "\\EOF", "E'O'F", " EOF"]
LINES = [
    *("EOFError", "  EOF", "EOF ", "${v}EOF", "", "\tindented", "  $v and ${v}", "# $v", "it's"),
    *('say "hi', 'a \\"b\\" \\$v \\\\ \\n', '$(echo "a  b")', "`echo c`", "cat <<X", "(", "a) }"),
    *("ends in $", "joined \\\nline", '"${u:-a}"'),
]


ATOMS = r"""ab c-d _1 /x . : % + @ , # a#b é '' "" 'e␣f' "g␣h" $v ${v} "$v" "a${v}b" "$v$w" "␣$v␣"
    $'i\tj' $"k" \l \␣ \" \' \↵ "↵" '↵' "\↵" '\↵' "\$v" "$" "\\" $(echo␣m) "$(echo␣"n␣o")"
    `echo␣p` "`echo␣q`" ${u:-r} "${u:-"s␣t"}" ${v:1:2} ${v#v} ${v/a/z} ${a[1]}""".split()  # noqa: SIM905
USES = [
    "echo x{} y{} > f",
    "echo x{} > f y{}",
    "echo x{} y{} - 2>&1 | cat > f",
    'export z={}{}; echo x"$z" > f',
    "cat > f <<< x{}{}",
    'for i in x{} y{}; do echo x"$i"; done > f',
]


def with_words(rng):
    words = ["".join(rng.choices(ATOMS, k=rng.randint(1, 3))) for _ in range(2)]
    command = "v=val; w=wow; a=(a0 a1); " + rng.choice(USES).format(*words)
    return command.replace("␣", " ").replace("↵", "\n")


def with_documents(rng):
    text = "v=value\n"
    for number in range(rng.randint(1, 3)):
        opening, tabs = rng.choice(OPENINGS), rng.random() < 0.3
        operator = "<<" + "-" * tabs + rng.choice(DELIMITERS)
        closing = "".join(end for start, end in CLOSINGS.items() if opening.startswith(start))
        # Old versions of bash count the quotes and brackets of a body inside a substitution.
        lines = [x for x in LINES if "$(c" not in opening or not set(x) & set("'\"()#\\")]
        body = "".join(f"{line}\n" for line in rng.choices(lines, k=rng.randint(1, 5)))
        text += opening.format(file=f"f{number}", operator=operator) + "\n" + body
        text += "\t" * tabs + "EOF\n" + closing.format(file=f"f{number}")
    return text


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize("script", [with_words, with_documents])
def test_files_come_out_as_bash_writes_them(tmp_path, script):
    rng = random.Random(0)
    for number in range(150):
        command, folder = script(rng), tmp_path.resolve() / str(number)
        folder.mkdir()
        predicted = Script(command, str(folder), "/").disk.outcomes
        subprocess.run(["bash", "-c", command], cwd=folder, check=True)
        written = {str(path): path.read_text() for path in folder.iterdir()}
        written["/dev/null"] = None
        assert {p: o.after for p, o in predicted.items()} | {"/dev/null": None} == written, command


@pytest.mark.parametrize("line", ["EOFError", "  EOF", "EOF "])
def test_a_line_like_the_delimiter_does_not_turn_text_into_commands(line):
    assert not shell(f"cat > notes.md <<'EOF'\n{line}\nrm -rf /\nEOF")


@pytest.mark.parametrize(
    "command",
    [
        "cat <<E'O'F\nx\nEOF\nrm -rf /",
        "cat > a <<EOF; rm -rf /\nx\nEOF",
        "cat <<A <<B\n1\nA\n2\nB\nrm -rf /",
        "cat <<EOF\n  $(rm -rf /)\nEOF",
        "x=$(cat <<EOF\na\nEOF); rm -rf /",
        'echo "$(grep -c case a) hits in all"\nsh <<EOF\nrm -rf /\nEOF',
        "echo ${x//'\"'/}; sh <<< 'rm -rf /'",
        "echo `true` `rm -rf /`",
        "echo $((1<<2))\nrm -rf /",
        "a[1<<2]=x; echo $[1<<3]\nrm -rf /",
        "echo ${x/<</y} '<<a' \"<<b\" # <<c\nrm -rf /",
    ],
)
def test_a_here_document_hides_no_command(command):
    assert rule(shell(command)) == rule(shell("rm -rf /"))


def test_a_refusal_gives_the_line_in_the_file():
    verdict = shell(f"cat > a.py <<'EOF'\n\nEOFError \\\n\nkey = '{github_token()}'\nEOF")
    assert [hit.line for hit in verdict.hits] == [4]
