#!/bin/sh
# Runs its arguments as the owner of the current folder, so that results belong to the caller.
# With `docker run --user`, or under Apptainer, the user is right already.
set -eu
export USER="${USER:-moses}"  # The caller's number has no name in the image.
if [ "$(id -u)" != 0 ]; then
    [ -w "${HOME:-/}" ] || HOME=$(mktemp -d)
    export HOME
    exec "$@"
fi
user=$(stat -c %u .)
group=$(stat -c %g .)
HOME=$(mktemp -d)
chown "$user:$group" "$HOME"
export HOME
# Root stays only in a folder of root's, which is also how rootless Docker shows the caller's.
exec setpriv --reuid "$user" --regid "$group" --clear-groups --no-new-privs "$@"
