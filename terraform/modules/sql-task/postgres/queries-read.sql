-- Reads the recorded statements of the kinds that can be planned. The psql variable database holds a name in the escapes
-- of databases.sql. Without one, this prints the totals of the whole server.
SET default_transaction_read_only = on;
SELECT format($$SELECT dbid, rolname, queryid, min(query) AS query, sum(calls) AS calls,
      sum(coalesce(to_jsonb(s) -> 'total_exec_time', to_jsonb(s) -> 'total_time')::text::float8) AS milliseconds, count(*) AS entries
    FROM %s.pg_stat_statements(true) s JOIN pg_roles r ON r.oid = userid JOIN pg_database d ON d.oid = dbid
    WHERE rolname NOT IN ('rdsadmin', 'rdsrepladmin') AND datname <> 'rdsadmin' AND %s AND (queryid IS NULL
      OR query ~* '^(\s|\(|--[^\n]*\n|/\*([^*]|\*+[^*/])*\*+/)*(select|insert|update|delete|merge|with|values|table)\M' AND query !~ %L)
    GROUP BY dbid, rolname, queryid$$,
  extnamespace::regnamespace,
  CASE :'database' WHEN '' THEN 'true' ELSE format('namesend(datname) = %L::bytea', replace(:'database', '\0', '\')) END,
  -- The statements of these scripts are recorded too, and are not the application's.
  ' AS ignored\M|FROM finding AS f\(level|AS escaped\s+WHERE datallowconn|pg_stat_statements\(|pg_catalog\.pg_postmaster_start_time\(\)\)$') AS recorded,
  :'database' = '' AS wants_totals, 0 AS ignored
FROM pg_extension WHERE extname = 'pg_stat_statements' \gset

\if :wants_totals
-- A user without pg_read_all_stats sees neither the id nor the text of other users' statements.
SELECT json_build_object('statements', count(queryid), 'milliseconds', coalesce(sum(milliseconds) FILTER (WHERE queryid IS NOT NULL), 0),
  'hidden', coalesce(sum(entries) FILTER (WHERE queryid IS NULL), 0))
FROM (:recorded) AS recorded;
\else
SELECT format(E'SELECT set_config(''rollout.statement'', %L, false) AS ignored \\gset\nDO :''plan''; SHOW rollout.result;',
  translate(encode(convert_to(to_jsonb(recorded)::text, 'UTF8'), 'base64'), E'\n', ''))
FROM (:recorded) AS recorded WHERE queryid IS NOT NULL;
\endif
