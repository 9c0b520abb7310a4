# Needs psql 11 or later, and the PG* variables that reach the primary or the writer as its master user.
if [ -n "$ca_file" ]; then
  [ "${PGSSLMODE:-}" = verify-ca ] || PGSSLMODE=verify-full
  export PGSSLMODE PGSSLROOTCERT="$ca_file"
fi
# With SQL_ASCII nothing is converted, so a database's name comes back as the bytes that connect to it.
export PGCLIENTENCODING=SQL_ASCII PGCONNECT_TIMEOUT="${PGCONNECT_TIMEOUT:-30}" PGDATABASE="${PGDATABASE:-postgres}"

query() {
  psql --no-psqlrc --no-password --quiet --tuples-only --no-align --set=ON_ERROR_STOP=1 --file=- "$@"
}

list_databases() {
  query "$@" <<'SQL'
#include databases.sql
SQL
}

# Calls a function for each database, with the arguments for run_sql.
in_each_database() {
  for entry in $databases; do
    # The dot keeps the shell from dropping a line break at the end of a name.
    name=$(printf '%b.' "${entry%,*}")
    "$1" "database \"${name%.}\"" "--dbname=dbname='$(printf "%b'" "${entry#*,}")"
  done
}

# Sets $databases. The first argument names the server, and the others go to the client.
find_databases() {
  server=$1
  shift
  if ! databases=$(list_databases "$@" 2>&1); then
    report_connection_failure "the databases of $server could not be listed" "$databases"
    databases=''
    return
  fi
  # A server may also send a warning, such as that the version of a collation has changed.
  databases=$(printf '%s\n' "$databases" | while IFS= read -r row; do
    case $row in ('\0'*) printf '%s\n' "$row" ;; esac
  done)
}
