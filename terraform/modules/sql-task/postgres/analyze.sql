-- A plain ANALYZE covers partitioned parents and extended statistics, and schemas that the user may not name.
SET lock_timeout = '5min';
SELECT now() AS started, set_config('rollout.findings', '[]', false) || set_config('rollout.unnamed', '{}', false) AS ignored \gset
\set ON_ERROR_STOP off
ANALYZE;
\set ON_ERROR_STOP on

-- It stops at the first table that fails, without naming it. Then each is tried by itself.
\if :ERROR
DO $$
DECLARE
  relation regclass;
  findings jsonb := '[]';
  unnamed oid[] := '{}';
BEGIN
  IF pg_is_in_recovery() THEN
    RAISE 'This is a replica. Use the primary or the writer endpoint.';
  END IF;
  FOR relation IN SELECT oid FROM pg_class WHERE oid >= 16384 AND relkind IN ('r', 'm', 'p') AND relpersistence <> 't' LOOP
    BEGIN
      EXECUTE format('ANALYZE %s', relation);
    EXCEPTION WHEN OTHERS THEN
      CONTINUE WHEN NOT EXISTS (SELECT FROM pg_class WHERE oid = relation);
      -- A table whose schema the user may not name is reported below, with the others of its owner.
      IF (SELECT NOT has_schema_privilege(relnamespace, 'USAGE') FROM pg_class WHERE oid = relation) THEN
        unnamed := unnamed || relation::oid;
        CONTINUE;
      END IF;
      findings := findings || jsonb_build_object('level', 'Failed', 'message', format('ANALYZE %s: %s.%s', relation, SQLERRM,
        CASE WHEN SQLSTATE IN ('42883', '42P01', '42704') THEN ' Give the function in its index SET search_path, which PostgreSQL 17 needs.' END));
      -- With a list of columns, ANALYZE leaves out the expressions of indexes, which are the usual cause.
      BEGIN
        EXECUTE (SELECT format('ANALYZE %s (%s)', relation, string_agg(quote_ident(attname), ', '))
          FROM pg_attribute WHERE attrelid = relation AND attnum > 0 AND NOT attisdropped);
      EXCEPTION WHEN OTHERS THEN NULL;
      END;
    END;
    COMMIT;
  END LOOP;
  PERFORM set_config('rollout.findings', findings::text, false), set_config('rollout.unnamed', unnamed::text, false);
END $$;
\endif

-- ANALYZE passes over a table that the user has no right to, and still succeeds.
WITH relation AS (
  SELECT c.oid, relkind, relowner, NOT (c.oid <> ALL (current_setting('rollout.unnamed')::oid[])
    AND (pg_has_role(relowner, 'USAGE') OR pg_has_role(datdba, 'USAGE') OR CASE WHEN :major >= 17 THEN has_table_privilege(c.oid, 'MAINTAIN') ELSE false END)
    OR coalesce(pg_stat_get_last_analyze_time(c.oid) >= :'started', false)) AS was_skipped
  FROM pg_class c JOIN pg_database ON datname = current_database()
  WHERE c.oid >= 16384 AND relkind IN ('r', 'm', 'p', 'f') AND relpersistence <> 't'
), finding AS (
  SELECT * FROM json_to_recordset(current_setting('rollout.findings')::json) AS f(level text, message text)
  UNION ALL
  SELECT 'Failed', format('%s table(s) of %s were skipped, such as %s, because %I has no right to analyze them. Run this as %2$s, or grant pg_maintain (17 and later) and USAGE on their schemas.',
    count(*), relowner::regrole, min(oid::regclass::text), current_user)
  FROM relation WHERE was_skipped AND relkind <> 'f' GROUP BY relowner
  UNION ALL
  SELECT 'Warning', format('foreign table %s was not analyzed, since that reads from another server. Run ANALYZE %1$s.', oid::regclass)
  FROM relation WHERE relkind = 'f'
  UNION ALL
  SELECT 'Done', format('ANALYZE ran on %s table(s).', count(*)) FROM relation WHERE NOT was_skipped AND relkind <> 'f' HAVING count(*) > 0
) :report;
