-- The precheck takes the psql variables target and source (majors; 0 if unknown), strategy, stage and whole_server.
SET default_transaction_read_only = on;
SET lock_timeout = '1min';

SELECT :target > :major AND :major >= 11 AS is_major,
  :'strategy' = 'blue-green' AS is_blue_green,
  :'stage' = 'before-switchover' AS green_exists,
  EXISTS (SELECT FROM pg_proc WHERE proname = 'aurora_version') AS is_aurora,
  -- Follows a setting's "name=value", and gives the reason why the target refuses it, if it does.
  $$SELECT reason FROM (VALUES
      (12, '^default_with_oids=(on|t|y|1)', 'no longer takes that value'),
      (14, '^(operator_precedence_warning|vacuum_cleanup_index_scale_factor)=', 'no longer has that parameter'),
      (14, '^password_encryption=(?!md5$|scram-sha-256$)', 'takes only md5 or scram-sha-256'),
      (14, '^(?=[^=]*\.)(?!([a-z_\x80-\x10ffff][\w$\x80-\x10ffff]*[.=])+(?<==))', 'takes only letters, digits and underscores in a name'),
      (15, '^wal_compression=(?!(on|off|true|false|yes|no|1|0)$)', 'takes no abbreviation of on or off'),
      (16, '^force_parallel_mode=', 'calls it debug_parallel_query')
    ) AS refused(version, pattern, reason)
    WHERE version > :major AND version <= :target AND setting ~* pattern$$ AS why_setting_is_refused, 0 AS ignored \gset
