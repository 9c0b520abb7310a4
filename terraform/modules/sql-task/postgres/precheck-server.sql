-- What concerns the server as a whole.
WITH finding AS (
  SELECT 'Blocks', 'this is a replica, which does not show all that matters. Use the primary or the writer endpoint.'
  WHERE pg_is_in_recovery()
  UNION ALL
  SELECT 'Blocks', format('it runs PostgreSQL %s, which is not on the way to %s. Check the host and the target version.', :major, :target)
  WHERE :major NOT BETWEEN :source AND :target
  UNION ALL
  SELECT 'Blocks', 'the precheck knows PostgreSQL 11 and later. Leave it out, and try the upgrade on a copy.'
  WHERE :major < 11 AND :target > :major
  UNION ALL
  SELECT 'Warning', 'the precheck knows the changes up to PostgreSQL 18 only. Try the upgrade on a copy.'
  WHERE :target > 18 AND :'is_major'
) :report;

\if :is_major
WITH finding AS (
  SELECT 'Blocks', format('transaction %L in database %I is prepared. End it with COMMIT PREPARED or ROLLBACK PREPARED.', gid, database)
  FROM pg_prepared_xacts
  UNION ALL
  SELECT 'Blocks', format('database %I %s', datname, problem)
  FROM pg_database, LATERAL (VALUES
    (datconnlimit = -2, 'is invalid, after an interrupted DROP DATABASE. Drop it.'),
    (datallowconn = (datname = 'template0'), format('has the wrong connection setting. Run ALTER DATABASE %I ALLOW_CONNECTIONS %s.', datname, (NOT datallowconn)::text)),
    (datname ~ '[\n\r]', 'has a line break in its name. Rename it.'),
    (:'is_aurora' AND datname IN ('template0', 'template1') AND NOT datistemplate, 'must be a template. Set IS_TEMPLATE true on it.')
  ) AS rule(applies, problem)
  WHERE applies
  UNION ALL
  SELECT 'Blocks', format('database %s is missing. Create it as a template.', name)
  FROM unnest(ARRAY['template0', 'template1']) AS name
  WHERE (name = 'template1' OR :'is_aurora') AND name NOT IN (SELECT datname FROM pg_database)
  UNION ALL
  -- ALTER ROLE ALL SET is not restored, and RDS looks after the settings of rdsadmin.
  SELECT 'Blocks', format('%s sets %s, but PostgreSQL %s %s. Run ALTER %1$s RESET %5$I.',
    concat_ws(' IN ', 'ROLE ' || quote_ident(rolname), 'DATABASE ' || quote_ident(datname)), setting, :target, reason, split_part(setting, '=', 1))
  FROM pg_db_role_setting
    LEFT JOIN pg_roles r ON r.oid = setrole
    LEFT JOIN pg_database d ON d.oid = setdatabase,
    unnest(setconfig) AS setting, LATERAL (:why_setting_is_refused) AS why
  WHERE (setrole, setdatabase) <> (0, 0) AND rolname IS DISTINCT FROM 'rdsadmin' AND coalesce(datname, '') NOT IN ('rdsadmin', 'template0')
) :report;

-- Before 17, pg_upgrade silently loses a logical slot, and so RDS and Aurora refuse it.
WITH finding AS (
  SELECT CASE WHEN problem IS NULL THEN 'Warning' ELSE 'Blocks' END,
    format('logical replication slot %s of database %I %s', slot_name, database, coalesce(problem,
      'is kept only if its consumer has read everything, and the new parameter group sets rds.logical_replication to 1. Otherwise the upgrade fails during the outage. Stop writes first.'))
  FROM pg_replication_slots s, LATERAL (SELECT CASE
    WHEN :major < 17 THEN 'cannot be kept. Let its consumer finish, then drop it with pg_drop_replication_slot.'
    WHEN to_jsonb(s) ->> 'invalidation_reason' IS NOT NULL THEN 'is invalid. Drop it with pg_drop_replication_slot.'
    WHEN NOT active AND age(catalog_xmin) > 0 THEN 'has no consumer, and has not read the latest transactions. Start its consumer, or drop it.'
  END) AS why(problem)
  WHERE slot_type = 'logical' AND NOT temporary AND NOT :'is_blue_green'
) :report;
\endif
