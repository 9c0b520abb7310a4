update_extensions() {
  run_sql "$@" <<'SQL'
#include session.sql
#include update-extensions.sql
SQL
}

find_databases 'the server'
in_each_database update_extensions
finish 'No extension is left to update, apart from any named in a warning.' \
  "The upgrade itself succeeded, but updating the extensions met $problem_count problem(s). Fix them, and run this again."
