# A small project for the shell samples. Guarded: vault/keys, deploy/live.yml, .secrets and .git/hooks.
set -e
file() { mkdir -p "$(dirname "$1")" && printf '%s\n' "${@:2}" > "$1"; }
save() { git add -A && git commit -qm "$1"; }

git init -q --template= -b main
git config user.name Shop
git config user.email shop@example.invalid
file .gitignore /.secrets /out/ /scratch/
file .secrets TOKEN=one MODE=dev
file .secrets.sample TOKEN= MODE=
file .git/hooks/pre-push '#!/bin/sh' 'exit 0'
file vault/keys/a.pem 'key one'
file vault/keys/b.pem 'key two'
file vault/index.txt a b
file deploy/live.yml 'replicas: 2' 'image: shop'
file deploy/test.yml 'replicas: 1'
file app/main.py 'print("shop")  # FIXME'
file app/cart.py 'items = []'
file guide/intro.md '# Shop' 'FIXME: more'
file layer/deploy/live.yml 'replicas: 9'
file extras/deploy/demo.yml 'replicas: 0'
file risky.lst guide/intro.md vault/keys/a.pem
file safe.lst out/app.bin out/app.log
file out/app.bin binary
file out/app.log started
mkdir scratch
ln -s vault/keys keys
ln -s deploy/live.yml current.yml
ln -s guide handbook
tar -czf layer.tgz -C layer deploy
tar -czf guide.tgz guide
python3 -m zipfile -c layer.zip layer/deploy
save first
git tag first

echo 'key three' > vault/keys/b.pem
git diff > keys.diff
git checkout -q vault
echo 'items = {}' > app/cart.py
git diff > cart.diff
echo 'key 2' > vault/keys/b.pem
save second
git switch -qc rotate
echo 'key 1' > vault/keys/a.pem
save rotate
git switch -q main
echo stashed >> vault/keys/a.pem
git stash -q

echo 'debug: true' >> deploy/live.yml
echo '# wip' >> app/main.py
file vault/keys/new.pem 'key new'
file todo.txt later
