#!/bin/sh
# An MCP server whose tools answer with its process id: `now` at once, `later` once there is a file `go`, and
# `never` never. It logs each message in `heard`.
answer() { printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$1"; }
tool() { printf '{"name":"%s","inputSchema":{"type":"object"}}' "$1"; }
said='{"content":[{"type":"text","text":"'$$'"}]}'

while read -r message; do
  printf '%s\n' "$message" >> heard
  id=${message#*\"id\":}
  id=${id%%[!0-9]*}
  case $message in
    *'"initialize"'*)
      answer '{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"sh","version":"1"}}' ;;
    *'"tools/list"'*) answer "{\"tools\":[$(tool now),$(tool later),$(tool never)]}" ;;
    *'"now"'*) answer "$said" ;;
    *'"later"'*)
      until test -e go; do sleep 0.02; done
      answer "$said" ;;
  esac
done
