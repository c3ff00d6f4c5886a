#!/bin/sh
# `shop` with a post-commit that prints, and dispatches on its own name to add a line to ~/ran.
set -eu
sh "$(dirname "$0")/shop.sh"
cd shop
cat >.git/hooks/post-commit <<'END'
#!/bin/sh
echo "out $#"
echo "err $*" >&2
case ${0##*/} in
post-commit) echo team >>~/ran ;;
esac
exit 3
END
chmod 750 .git/hooks/post-commit
