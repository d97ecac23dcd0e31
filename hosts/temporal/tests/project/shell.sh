# shellcheck shell=sh
cat > /dev/null
echo >> shell.log
# AFTER
echo '"From the shell"'
