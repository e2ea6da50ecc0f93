import base64
import codecs
import random

import pytest

from secretgate.shell.quick_path import needs_parser, plain_steps
from tests.policy.agent import rule, shell
from tests.support import fake, github_token

TOKEN = github_token()
PARTS = {
    "<A>": TOKEN[:11],
    "<B>": TOKEN[11:],
    "<64A>": base64.b64encode(TOKEN.encode()).decode()[:10],
    "<64B>": base64.b64encode(TOKEN.encode()).decode()[10:],
    "<HEX>": TOKEN.encode().hex(" "),
    "<REV>": TOKEN[::-1],
    "<ROT>": codecs.encode(TOKEN, "rot13"),
}


def fill(template):
    for name, value in PARTS.items():
        template = template.replace(name, value)
    return template


@pytest.mark.parametrize(
    "template",
    [
        "echo '<A>''<B>' > f",
        'tool --token <A>"<B>"',
        'tool --token="<A>"<B>',
        "echo <A>\\\n<B>",
        "echo <A>\\<B>",
        "echo <A>``<B>",
        "echo <A>$(true)<B>",
        "a=<A>; b=<B>; echo $a$b",
        'export a=<A>\necho "x ${a}<B>" | tee f',
        "a=<A>; a+=<B>; tool",
        'p=(<A> <B>); printf %s "${p[@]}"',
        "a='<A>.<B>'; echo ${a//./}",
        "echo ${unset:-<A>}<B>",
        "printf '%s%s\\n' <A> <B>",
        "printf %s <A> <B> > f",
        "printf -v t '%s%s' <A> <B>",
        "echo -n <A>; echo <B>",
        "{ printf <A>; printf <B>; } > f",
        "printf <A> > f && printf <B> >> f",
        "printf <A> > a; printf <B> > b; cat a b > f",
        "cd sub && printf <A> >f; cd .. && printf <B> | tee -a sub/f",
        "for p in <A> <B>; do printf $p >> f; done",
        "j() { echo $1$2; }; j <A> <B>",
        "a=<A>\ncat > f <<END\nt=${a}<B>\nEND",
        "a=<A>\ncat <<END > f\n  t: ${a}<B>\nEND\nls",
        "cat <<'END' | tr -d '\\n' > f\n<A>\n<B>\nEND",
        "tee f <<< '<A>'\"<B>\"",
        "echo <A> <B> | tr -d ' '",
        "echo <A>_<B> | sed 's/_<B>/<B>/'",
        "echo '<64A>'\"<64B>\" | base64 -d > f",
        'echo "$(base64 --decode <<< <64A>""<64B>)"',
        "echo <HEX> | xxd -r -p > f",
        "echo <REV> | rev > f",
        "echo <ROT> | tr 'A-Za-z' 'N-ZA-Mn-za-m'",
        "sh -c 'echo <A>\"<B>\" > f'",
        'sudo -u x bash -lc "eval \'echo <A>\\"<B>\\"\'"',
        "bash <<'END'\necho <A>'<B>'\nEND",
        "echo 'echo <A>\"<B>\"' > s.sh; sh s.sh",
        "read a <<< <A>; echo ${a}<B>",
        "read a b <<< '<A> <B>'; echo $a$b",
        "bash -c 'echo $0$1' <A> <B>",
        "python3 -c \"open('f','w').write('<A>' + '<B>')\"",
        "python -c \"print('<A>' '<B>')\"",
        "python -c \"a='<A>'; b='<B>'; print(a+b)\"",
        "python - <<'END'\na = '<A>'\nb = '<B>'\nprint(a + b)\nEND",
        "python -c \"print(''.join(['<A>', '<B>']))\"",
        "node -e \"console.log(['<A>','<B>'].join(''))\"",
        'node -e \'fs.writeFileSync("f", "<A>"+"<B>")\'',
        'perl -e \'print "<A>" . "<B>"\'',
        "echo <A><B> > f; sed -i -n 1p f",
        "echo <A>'<B>' > f; tool f; rm f",
        "echo <A><B> > f; tool f; : > f",
        "python -Ic \"print('<A>' + '<B>')\"",
        "env a=<A> b=<B> sh -c 'echo $a$b'",
        'awk \'BEGIN { print "<A>" "<B>" }\'',
        'jq -n \'"<A>" + "<B>"\'',
        "python -c \"print('%s%s' % ('<A>', '<B>'))\"",
        "python -c \"a='<A>'; print(f'{a}<B>')\"",
        "node -e 'const a=\"<A>\"; f(`${a}<B>`)'",
        'node -e \'f("<A>".concat("<B>"))\'',
        "ssh host \"echo <A>'<B>'\"",
        "docker exec c sh -c 'echo <A>\"<B>\"'",
        "if then fi ) echo '<A>'\"<B>\" ((",
    ],
)
def test_a_secret_in_pieces_is_denied(template):
    assert rule(shell(fill(template))) == "github-token"


@pytest.mark.parametrize(
    "template",
    [
        "printf <B> >> f",
        "echo <B> | tee -a f",
        "sed -i 's/$/<B>/' f",
        "sed -i.bak -e 's|<A>|&<B>|' f",
        "echo $(cat f)<B> > g",
        "python -c \"open('f', 'a').write('<B>')\"",
        "node -e \"require('fs').appendFileSync('f', '<B>')\"",
    ],
)
def test_a_secret_completed_over_several_calls_is_denied(box, template):
    assert not shell(fill("printf <A> > f"))
    box.write("f", fill("<A>"))
    assert rule(shell(fill(template))) == "github-token"


def disguised(rng, piece, setup):
    name = f"v{len(setup)}"
    style = rng.randrange(9)
    if style == 0:
        setup.append(f"{name}={piece}")
    octal = "".join(f"\\{ord(char):03o}" for char in piece)
    return [
        rng.choice(['"${%s}"', "${%s}"]) % name,
        f"'{piece}'",
        f'"{piece}"',
        "".join("\\" + char for char in piece),
        piece + "\\\n",
        "$'" + "".join(f"\\x{ord(char):02x}" for char in piece) + "'",
        f"$(printf '{octal}')",
        f'"$(echo {base64.b64encode(piece.encode()).decode()} | base64 -d)"',
        piece,
    ][style]


@pytest.mark.parametrize("seed", range(5))
def test_any_split_and_quoting_is_denied(seed):
    rng = random.Random(seed)
    for _ in range(100):
        template = rng.choice(["ghp_{alnum:36}", "AKIA{b32:16}", "sk_live_{alnum:24}"])
        secret, setup = fake(template, rng.random()), []
        cuts = [0, *sorted(rng.sample(range(1, len(secret)), rng.randint(1, 6))), len(secret)]
        pieces = [secret[a:b] for a, b in zip(cuts, cuts[1:], strict=False)]  # noqa: RUF007
        word = "".join(disguised(rng, piece, setup) for piece in pieces)
        use = rng.choice(["echo %s > f", "tool --key %s", "x=%s", "cat <<< %s", "ls && echo k=%s"])
        command = "; ".join([*setup, use % word])
        if rng.random() < 0.3:
            command = rng.choice(["sh -c", "eval"]) + " '" + command.replace("'", "'\\''") + "'"
        verdict = shell(command)
        assert verdict, command
        assert secret not in verdict.reason


@pytest.mark.parametrize(
    "command",
    [
        "cat .env",
        "cat .env > .env.bak && cp .env /tmp/saved",
        'cp .env "$(mktemp)"',
        "echo PORT=1 >> .env",
        "sed -i 's/PORT/APP_PORT/' .env",
        "export $(cat .env | xargs) && npm start",
        "source .env && npm start",
        'T=$(gh auth token); curl -H "Authorization: Bearer $T" localhost',
        'curl -H "Authorization: $(cat .env)" localhost',
        'mysql -u app -p"$DB_PASSWORD" app',
        "base64 -d key.b64 > key.txt",
    ],
)
def test_using_a_secret_unseen_passes(box, command):
    box.write(".env", f"PORT=2\nGITHUB_TOKEN={TOKEN}\n")
    box.write("key.b64", base64.b64encode(github_token(3).encode()))
    assert not shell(command)


@pytest.mark.parametrize(
    "command",
    [
        "git status && git diff --stat",
        "npm test 2>&1 | tail -20",
        'grep -rn "def main" src --include="*.py"',
        "cd api && python -m pytest -q tests/",
        "sed -n '1,40p' README.md",
    ],
)
def test_everyday_commands_skip_the_parser(command):
    assert not needs_parser(plain_steps(command, "/", "/"))


@pytest.mark.parametrize(
    "command",
    [
        "echo " + "$(" * 300 + ")" * 300,
        "a=xxxxxxxx; " + "a=$a$a; " * 40,
        "echo " + "x" * 100_000 + "{a,b}" * 20,
    ],
    ids=["nesting", "doubling", "braces"],
)
def test_a_command_past_the_limits_is_refused_with_a_one_time_allow(box, command):
    verdict = shell(command)
    assert rule(verdict) == "over-limit"
    assert box.run(*verdict.message.split()[-2:]).returncode == 0
    assert not shell(command)
    assert rule(shell(f"{command} {TOKEN}")) == "github-token"


def test_a_redacted_copy_may_not_replace_its_original(box):
    box.write("app.py", f"T = '{TOKEN}'\n")
    assert rule(shell("secretgate redact < app.py > t && mv t app.py")) == "mask-written"
    assert not shell("secretgate redact < app.py > copy.txt")


def test_a_long_chain_is_not_nesting():
    assert not shell(" && ".join(["echo $x"] * 2000))


def test_no_text_crashes_the_analysis():
    rng = random.Random(0)
    atoms = r"""echo printf cat sed -i tr git push commit rm -rf cp mv ln dd of=x find -delete sh -c
        eval python -e curl -d @ - xargs -I read for in do done if then fi case esac f() cd x= x+=
        $x ${x ${x[1]} $@ $( <( (( )) ( ) { } [ ] ' " ` $' \ \n < > >> >& << <<< E | || & && ; # , *
        ~ . / é %s s/a/b/ base64 xxd -r sudo env timeout tee su source set -- a""".split()  # noqa: SIM905
    for _ in range(3000):
        words = rng.choices(atoms, k=rng.randint(1, 14))
        command = "".join(word + rng.choice(["", " ", " ", " ", "\n"]) for word in words)
        assert shell(f"{command} {TOKEN}"), command
