"""Lines that work out the name of a file, checked against what really runs."""

import os
import shutil
import subprocess

import pytest

from covenant.agent.disk_tree import DiskTree
from covenant.shell.analysis import analyse

# Each makes files in an empty folder, and the analysis must name exactly those.
MAKERS = r"""
touch $((7/2)) $((-7/2+9)) $((7%4+10)) $(( (1+2)*7 )) $((!0)) $((010)) x$(( ))
i=1; ((i+=2, i*=2)); touch $((i++)) $((++i)) $((i--+10)); let i=i-1; touch z$i
for ((i=0; i<3; i++)); do touch $i; done; i=9; until ((i>10)); do touch $((i++)); done
a=(p q r); touch ${#a[@]} ${a[-1]} x${a[@]:1:1} ${!a[@]}; a+=(s); a[0]=t; touch ${a[0]} ${a[3]}
v=abcabc; touch ${v#*b} ${v##*b} ${v%b*} ${v%%b*} ${v/b/X} ${v//b/X} ${v:1:2} ${v^^} ${v^} ${#v} ${v#z} ${v%z}
unset u; e=; touch ${u:-a} ${e:-b} c${e-x} d${u:+x} ${u:=f} g$u h${u:+y}; n=u; touch i${!n}
set -- a b c; touch x"${@:2:1}" $#; shift; touch $1$2; set -- d; for w; do touch $w; done
declare -A m=([k]=v); touch ${m[k]}; declare -u up=a; declare -l low=B; touch $up $low
touch {a..c} {08..10} {3..1} {1..9..4}x {p,q{r,s}}
case ab in a[[:alpha:]]) touch a;; esac; case b in [!a]) touch b;& z) touch c;; esac; case d in [a-c]) touch d;; esac
[[ abab == +(ab) ]] && touch a; [[ x == !(y) && b =~ ^(a|b)$ ]] && touch b; [ 1 -gt 2 -o a != a ] && touch c
touch $(seq 2) $(seq 5 2 9) $(seq 12 -1 11) $(seq 20 21) $(basename /a/b.c .c) $(dirname d/e)
touch $(printf 'a\nb\nc\n' | tail -n +3) $(printf 'd\ne\n' | tail -1) $(echo fg | head -c 1) $(echo ih | rev)
touch $(echo a:b | cut -d: -f2) $(echo cde | cut -c2-) $(echo fxg | tr -d x) $(echo h | tr a-z A-Z)
touch $(printf 'a\nb\nc\n' | sed -n 2p) $(printf 'd\ne\n' | sed /d/d) $(echo fg | sed 's/f/&&/')
touch $(printf 'a b\nc d\n' | awk 'NR == 2 { print $NF }') $(echo e | awk -v p=x '{ printf "%s%s", p, $1 }')
touch $(printf 'ab\nabc\n' | grep -x ab) $(echo xcdx | grep -o cd) $(printf 'e f\n' | grep -w e | tr ' ' _)
printf 'a\nb\n' | xargs -n 1 touch; echo "'c d'" | xargs touch
mapfile -t l <<< e; read -a r <<< 'f g'; touch $l ${r[1]}
flock lock touch a; flock lock -c 'touch b'; command touch c; f() { local x=$1; touch $x; return 0; }; f d && touch e
python3 -c 'import os; [open(n, "w") for n in sorted(["b", "a"]) + list(reversed(["c"])) if n != "b"]'
python3 -c 'a, b = "x", "yz"; a += b[-1] + b[:1]; n: str = "" or a; open(n, "w"); open("%s" % b, "w")'
python3 -c 'import os; f = lambda n="d": open(os.path.join(os.getcwd(), n), "w"); f(); f("e"); (g := "g") and f(g)'
python3 -c 'from pathlib import Path; [(Path.cwd() / "{}{k}".format(k, k=v)).touch() for k, v in {"a": "b"}.items()]'
python3 -c 'from pathlib import Path; Path("a.b").with_suffix(".c").open("w"); Path("-".join("d e".split())).touch()'
""".strip().split("\n")


@pytest.mark.skipif(os.uname().sysname != "Linux", reason="the lines need a recent bash")
@pytest.mark.parametrize("command", MAKERS)
def test_names_are_those_that_bash_makes(tmp_path, command):
    if command.startswith("flock") and not shutil.which("flock"):
        pytest.skip("flock is not installed")
    folder = tmp_path.resolve()
    foreseen = {write.real for write in analyse(command, str(folder), DiskTree(), {}).writes}
    subprocess.run(["bash", "-c", command], cwd=folder, capture_output=True)
    made = {str(path) for path in folder.iterdir()}
    assert made
    assert foreseen == made


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        ("git init new; git clone https://example.invalid/copy.git", "new/.git copy"),
        ("git worktree list; git worktree add other; git bundle create all.bundle HEAD", "other all.bundle"),
        ("git merge-file -p a b c; git merge-file todo.txt b c", "todo.txt"),
        ("git rebase -x 'touch a' main; git bisect run touch b; git submodule status", "a b"),
        ("git archive -o a.tar HEAD; git format-patch --output b.patch -1", "a.tar b.patch"),
        ("git config -f settings a.b c; git config --remove-section core", "settings .git/config"),
        ("git config core.bare false; git config user.name a", ""),
        ("git config core.bare true", ".git/config"),
        ("wget -P out https://example.invalid/a?b; curl -O https://example.invalid/c", "out/a c"),
        ("sqlite3 data.db '.output dump' '.shell touch a'", "data.db dump a"),
        ("scp host:/etc/motd app; scp todo.txt copy; scp todo.txt host:", "app/motd copy"),
        ("touch a.x; rename s/x$/y/ a.x; rename .y .z a.y", "a.x a.y a.z"),
        (
            "cp -b todo.txt .secrets; cp -s todo.txt a; cp --parents app/main.py out/",
            ".secrets~ .secrets a out/app/main.py",
        ),
        ("shred -u todo.txt; mknod pipe p", "todo.txt pipe"),
        ("su -c 'touch a' me; runuser -u me touch b; script -c 'touch c' log", "a b c log"),
        ("parallel touch {.}.o ::: a.c b.c", "a.o b.o"),
        ("echo todo.txt | cpio -p out; zip -m a todo.txt", "out/todo.txt a.zip todo.txt"),
        ("printf 'all:\\n\\ttouch a\\n' > Makefile; make", "Makefile a"),
        ("dotenv -f a set K v; npx -c 'touch b'; watch touch c", "a b c"),
        ('echo \'{"a": ["x", "y"]}\' | jq -r \'.a[1]\' | xargs touch', "y"),
        ('perl -e \'chmod 0600, "a"; for my $n (qw(b c)) { unlink $n } system("touch", "d")\'', "a b c d"),
        ('node -e \'process.chdir("app"); ["a"].forEach(n => fs.rmSync(n))\'', "app/a"),
    ],
)
def test_what_a_program_would_write(shop, command, paths):
    writes = analyse(command, str(shop), DiskTree(), {}).writes
    assert {write.path.removeprefix(f"{shop}/") for write in writes} == set(paths.split())
