# Sets $major from a version such as 8.4.3 or 8.0.mysql_aurora.3.08.0, and $number to 804 or 800.
read_version() {
  minor=${1#*.}
  minor=${minor%%[!0-9]*}
  major=${1%%.*}.$minor
  case $1/$major in
  *.*/[1-9].[0-9]) number=$((${major%.*} * 100 + minor)) ;;
  *) return 1 ;;
  esac
}

if ! read_version "${ROLLOUT_TO_VERSION:-}"; then
  echo 'The precheck needs a version such as 8.4 in ROLLOUT_TO_VERSION. Give its task "when": "before-upgrade", or print it with --to.' >&2
  exit 2
fi
read_precheck_settings
target=$number
target_name="MySQL $major"
source=0
if read_version "${ROLLOUT_FROM_VERSION:-}"; then source=$number; fi

conclude() {
  finish "The precheck found nothing that blocks the upgrade to $target_name." \
    "The precheck found $problem_count problem(s) that block the upgrade to $target_name. It changed nothing."
}

# Whether the user has a right on every database. information_schema silently leaves out what the user may not see.
has_right() {
  printf '%s\n' "$grants" | {
    while IFS= read -r row; do
      case $row in 'GRANT ALL PRIVILEGES ON *.* '* | GRANT*" $1"*' ON *.* '*) exit 0 ;; esac
    done
    exit 1
  }
}

list_definitions() {
  query <<'SQL'
#include session.sql
#include definitions.sql
SQL
}

print_checker() {
  while IFS= read -r row; do printf '%s\n' "$row"; done <<'AWK'
#include definitions.awk
AWK
}

# An object that cannot be shown does not stop the others, and the checker counts it.
check_definitions() {
  list_definitions | query --skip-raw --force --binary-mode 2>/dev/null |
    LC_ALL=C command -p awk -v to80=$((number < 800)) -v to84=$((number < 804 && target >= 804)) -v server="$version" "$(print_checker)"
}

# The client may print a warning before the version.
if ! version=$(query --execute='SELECT VERSION()' 2>&1) || ! read_version "${version##*[[:cntrl:]]}" || ! grants=$(query --execute='SHOW GRANTS'); then
  report_connection_failure 'the version of the server could not be read' "$version"
  conclude
fi
version=${version##*[[:cntrl:]]}

if [ "$stage" = before-trial ]; then
  has_right EVENT || report 'Failed: server: the user lacks the right EVENT on *.*, and so cannot see which events a copy would run.'
  run_sql server <<'SQL'
#include session.sql
#include precheck-jobs.sql
SQL
  finish_before_trial
fi

if [ "$number" -lt "$source" ] || [ "$number" -lt 507 ] || [ "$number" -gt "$target" ]; then
  report "Blocks: server: it runs $version, which is not on the way to $target_name. Check the host and the target version."
  conclude
fi

if [ "$number" -lt 800 ] && [ "$target" -ge 800 ]; then
  run_sql server <<'SQL'
#include session.sql
#include precheck-8.0.sql
SQL
  if ! prepared=$(query --execute='XA RECOVER CONVERT XID') || [ -n "$prepared" ]; then
    report "Blocks: server: XA RECOVER must list no prepared transaction. End each with XA COMMIT or XA ROLLBACK: $prepared"
  fi
fi
if [ "$number" -lt 804 ] && [ "$target" -ge 804 ]; then
  run_sql server <<'SQL'
#include session.sql
#include precheck-8.4.sql
SQL
fi
if [ "$number" -lt "$target" ]; then
  run_sql server <<'SQL'
#include session.sql
#include precheck-sys.sql
SQL
  if [ "$number" -lt 804 ]; then
    findings=$(check_definitions) || report 'Failed: server: the definitions of stored code could not be checked. The precheck needs awk.'
    report_rows server "$findings"
  fi
  for right in EVENT TRIGGER 'SHOW VIEW'; do
    has_right "$right" || report "Warning: server: the user lacks the right $right on *.*, so some stored code may not have been checked."
  done
  [ "$target" -le 804 ] || report 'Warning: server: the precheck knows the changes up to MySQL 8.4 only.'
  report "Coverage: damaged or mismatched files, leftover full-text data and Aurora's own rules are left to RDS's prechecks."
fi
if [ "$strategy" = blue-green ]; then
  is_aurora=0 green_exists=0
  case ${ROLLOUT_ENGINE:-}/$ROLLOUT_TO_VERSION/$(query --execute="SHOW VARIABLES LIKE 'aurora_version'") in *aurora*) is_aurora=1 ;; esac
  [ "$stage" != before-switchover ] || green_exists=1
  run_sql server --init-command="SET @is_aurora = $is_aurora, @green_exists = $green_exists" <<'SQL'
#include session.sql
#include precheck-blue-green.sql
SQL
fi
conclude
