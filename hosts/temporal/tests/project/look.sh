# shellcheck shell=sh
cat > /dev/null
echo >> looks.log
# AFTER
echo '{"text": "calm"}'
