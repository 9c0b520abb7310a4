-- A first, coarse pass, so that the planner soon has something. It leaves alone the tables that have statistics,
-- such as those that PostgreSQL 18 keeps through an upgrade.
SET default_statistics_target = 10;
SET lock_timeout = '1s';
\set ON_ERROR_STOP off
SELECT format('ANALYZE %s', c.oid::regclass) AS ignored
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
WHERE c.oid >= 16384 AND relkind IN ('r', 'm') AND relpersistence <> 't'
  -- pg_stats shows only the statistics of what the user may read.
  AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT') AND NOT row_security_active(c.oid)
  AND NOT EXISTS (SELECT FROM pg_stats WHERE schemaname = nspname AND tablename = relname) \gexec
