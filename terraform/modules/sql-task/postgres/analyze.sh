analyze_quickly() {
  run_sql "$@" <<'SQL'
#include session.sql
#include analyze-quickly.sql
SQL
}

analyze_fully() {
  run_sql "$@" <<'SQL'
#include session.sql
#include analyze.sql
#include indexes-to-rebuild.sql
SQL
}

find_databases 'the server'
# Whatever fails in the quick pass is tried again in the full one, and reported then.
(in_each_database analyze_quickly) >/dev/null
in_each_database analyze_fully
finish 'Every database has been analyzed.' \
  "The upgrade itself succeeded, but ANALYZE met $problem_count problem(s), so some queries may be slow. Fix them, and run this again."
