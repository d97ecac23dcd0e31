#!/bin/sh
# Makes `checkout`: a git repository with the project that the application looks after, and those of its cases.
set -eu
cd "$(dirname "$0")"
mkdir checkout
cd checkout

# script PATH COMMAND
script() {
  mkdir -p "$(dirname "$1")"
  printf '#!/bin/sh\n%s\n' "$2" > "$1"
  chmod +x "$1"
}

script greeter/greet "echo \"Hello, \$1\""
script greeter/bin/test './greet world | grep -x "Hello, world"'

# These are only ever listed, so their names are all that matters.
for path in \
  calendar/bin/test \
  crawler/bin/fetch-latest crawler/bin/run-tests \
  ledger/scripts/build ledger/scripts/test.sh \
  mailer/check mailer/send \
  parser/attest.sh parser/tools/run_tests.sh \
  queue/ci/check.sh queue/ci/deploy-latest.sh \
  router/check-links router/test; do
  script "$path" true
done

git init --quiet --initial-branch=main
git add --all
git -c user.name=example -c user.email=example@example.invalid -c commit.gpgsign=false \
  commit --quiet --message 'Add the projects'
