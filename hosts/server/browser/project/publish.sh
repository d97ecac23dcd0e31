# shellcheck shell=sh
# Logs each call on a line. While the file `crash` is there, it dies before it answers.
printf '%s\n' "$(cat)" >> published.log
if [ -e crash ]; then kill -9 $$; fi
echo '{"url": "https://example.test/notes"}'
