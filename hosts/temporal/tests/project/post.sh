# shellcheck shell=sh
printf '%s\n' "$(cat)" >> board.log
# AFTER
echo '{"ok": true}'
