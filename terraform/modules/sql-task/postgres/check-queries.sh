# The PG* variables lead to the upgraded server, and ROLLOUT_SOURCE_HOST and ROLLOUT_SOURCE_PORT to production.
# A statement's text may hold secrets. It stays in this shell's memory, and no error that could quote it is printed.
if [ -z "${ROLLOUT_SOURCE_HOST:-}" ]; then
  echo 'check-queries needs the host of production in ROLLOUT_SOURCE_HOST. The PG* variables lead to the upgraded server.' >&2
  exit 2
fi
source_port=${ROLLOUT_SOURCE_PORT:-${PGPORT:-5432}}
excused=${ROLLOUT_EXCUSED_QUERIES:-}
case $excused in
*[!0-9,\ -]*) echo 'ROLLOUT_EXCUSED_QUERIES must be query ids with commas between them.' >&2 && exit 2 ;;
esac

query_production() (
  unset PGHOSTADDR
  query --host="$ROLLOUT_SOURCE_HOST" --port="$source_port" "$@"
)

conclude() {
  finish "$1" "The query check found $problem_count problem(s). It changed nothing."
}

checked_nothing() {
  report "Warning: no query was checked, because $1"
  report 'Coverage: nothing was checked.'
  conclude 'The query check was not made.'
}

# Prints the server's major, and the time at which it started, which tells two servers apart.
identify() {
  "$1" --command="SELECT pg_catalog.current_setting('server_version_num')::int / 10000, pg_catalog.date_part('epoch', pg_catalog.pg_postmaster_start_time())" </dev/null 2>/dev/null || :
}

find_extension() {
  [ -z "$extension_database" ] || return 0
  state=$(query_production "$2" 2>/dev/null <<'SQL'
#include session.sql
#include queries-extension.sql
SQL
  ) || return 0
  [ "$state" != readable ] || extension_database=$2
}

# Prints psql commands that plan the statements which production has recorded for the database that the argument names.
read_statements() {
  query_production "$extension_database" --set=database="$1" 2>/dev/null <<'SQL'
#include session.sql
#include queries-read.sql
SQL
}

planner() {
  while IFS= read -r row; do printf '%s\n' "$row"; done <<'SQL'
#include session.sql
#include queries-plan.sql
SQL
}

# Runs $statements through the client that the first argument names, and prints one result for each.
plan_statements() {
  { planner && printf '%s\n' "$statements"; } | "$@" 2>/dev/null
}

check_database() {
  if ! statements=$(read_statements "${entry%,*}"); then
    report "Warning: $1: its statements could not be read from pg_stat_statements, and were not checked."
  elif [ -z "$statements" ]; then
    return 0
  elif ! old=$(plan_statements query_production "$2"); then
    if query_production "$2" </dev/null >/dev/null 2>&1; then
      report "Failed: $1: the connection to production was lost while its statements were planned. Run this again."
    else
      report "Warning: $1: its statements were not checked, because the user cannot connect to it on production."
    fi
  elif ! new=$(plan_statements query "$2"); then
    report "Failed: $1: its statements could not be planned on the upgraded server. Check that the database is there, and takes connections."
  else
    old_results="$old_results $old" new_results="$new_results $new"
  fi
}

comparison() {
  while IFS= read -r row; do printf '%s\n' "$row"; done <<'SQL'
#include session.sql
#include queries-compare.sql
SQL
}

find_databases 'the upgraded server'
[ "$problem_count" -gt 0 ] || find_databases production --host="$ROLLOUT_SOURCE_HOST" --port="$source_port"
[ "$problem_count" -eq 0 ] || conclude ''

old_server=$(identify query_production)
new_server=$(identify query)
if [ -z "$old_server" ] || [ -z "$new_server" ] || [ "${old_server%|*}" -gt "${new_server%|*}" ]; then
  report 'Failed: ROLLOUT_SOURCE_HOST must lead to production, and PGHOST to a server of the same or a later major.'
  conclude ''
fi
[ "$old_server" != "$new_server" ] || checked_nothing "PGHOST and ROLLOUT_SOURCE_HOST lead to one server. Run this on green or on a trial's copy."
[ "${old_server%|*}" -ge 12 ] || checked_nothing 'the check needs PostgreSQL 12 or later on production.'

extension_database=''
in_each_database find_extension
[ -n "$extension_database" ] || checked_nothing \
  'production has no pg_stat_statements that the user can read. Have it in shared_preload_libraries, run CREATE EXTENSION pg_stat_statements in any database, and let it record for some days.'

old_results='' new_results=''
in_each_database check_database
recorded=$(read_statements '') || report 'Failed: the statements of production could not be counted. Run this again.'
[ -n "$recorded" ] || conclude ''

# The results are in base64, and hold no statement's text.
run_sql queries --set=excused="$excused" --set=recorded="$recorded" <<INPUT
SELECT pg_catalog.set_config('rollout.old', '$old_results', false) || pg_catalog.set_config('rollout.new', '$new_results', false) IS NULL AS ignored \\gset
$(comparison)
INPUT
case $coverage in
'Coverage: 0 '*) conclude 'No statement could be checked.' ;;
*) conclude "No statement that was checked fails on PostgreSQL ${new_server%|*}, apart from any that is excused." ;;
esac
