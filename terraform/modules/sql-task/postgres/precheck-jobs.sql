-- What a copy of this database would start by itself, and so do a second time to the systems that production talks to.
SET default_transaction_read_only = on;
SET lock_timeout = '1min';

WITH job_table AS (
  -- Row security shows a user only its own jobs of pg_cron, and a table that cannot be read may hold anything.
  SELECT extname, c.oid, noun, condition,
    has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT') AND NOT row_security_active(c.oid) AS is_readable
  FROM (VALUES
      ('pg_cron', 'cron', 'job', 'scheduled job', 'active'),
      ('pglogical', 'pglogical', 'subscription', 'subscription', 'sub_enabled')
    ) AS known(extension, schema, name, noun, condition)
    JOIN pg_extension ON extname = extension
    JOIN pg_namespace n ON nspname = schema
    JOIN pg_class c ON relnamespace = n.oid AND relname = name
), finding AS (
  SELECT 'Blocks', format('subscription %I is enabled, so the copy would take changes from its publisher that production then never gets.', subname)
  FROM pg_subscription JOIN pg_database d ON d.oid = subdbid AND datname = current_database() WHERE subenabled
  UNION ALL
  SELECT 'Blocks', format('%s has %s active %s(s), which the copy would run too.', extname, total, noun)
  FROM job_table, LATERAL (SELECT CASE WHEN is_readable THEN substring(query_to_xml(
    format('SELECT count(*) FROM %s WHERE %I', oid::regclass, condition), false, true, '')::text FROM '<count>(\d+)')::int END) AS counted(total)
  WHERE total > 0
  UNION ALL
  SELECT 'Blocks', format('%s may have %ss that the copy would run too: %s is not empty, and %I cannot read all of it.', extname, noun, oid::regclass, current_user)
  FROM job_table WHERE NOT is_readable AND pg_relation_size(oid) > 0
  UNION ALL
  SELECT 'Blocks', 'pgactive is installed, so the copy would join the replication group as if it were production.' FROM pg_extension WHERE extname = 'pgactive'
) :report;
