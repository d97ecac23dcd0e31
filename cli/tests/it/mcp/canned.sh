#!/bin/sh
# An MCP server that answers each method with the file of that name, in which ID stands for the request's id.
touch started
while read -r message; do
  printf '%s\n' "$message" >> heard
  case $message in *'"id":'*) ;; *) continue ;; esac
  id=${message#*\"id\":}
  method=${message#*\"method\":\"}
  LC_ALL=C sed "s/:ID,/:${id%%[!0-9]*},/" "replies/${method%%\"*}"
done
