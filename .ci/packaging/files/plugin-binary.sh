#!/bin/sh
# Becomes this machine's binary, of those that the plugin carries.
root=${0%/*}/..
machine=$(uname -sm)
case $machine in
"Linux x86_64") binary=linux-x86_64/agentmash ;;
"Linux aarch64") binary=linux-aarch64/agentmash ;;
"Darwin x86_64") binary=macos-x86_64/agentmash ;;
"Darwin arm64") binary=macos-aarch64/agentmash ;;
MINGW* | MSYS* | CYGWIN*) binary=bin/agentmash.exe ;;
*) binary=none ;;
esac
[ ! -f "$root/$binary" ] || exec "$root/$binary" "$@"
echo "The agentmash plugin has no binary for $machine. Build one with cargo, and run: agentmash login" >&2
exit 127
