-- What each major took away, found by comparing the catalogs of real servers. Names are patterns for LIKE.
--   signature: calls still work, but whatever names the exact arguments does not.
--   shorter, reordered: the function, or one that returns the relation's rows, has fewer columns, or other ones in the same places.
--   field: a column that a function no longer returns.
--   moved: one of the last two columns of such a result, which now comes after all the old places.
--   symbol, library: what a function in the language internal or C may be built on.
--   overloaded: the name alone no longer picks one function.
--   cast: now built in.
-- OFFSET 0 keeps the planner from working a list out again for each row.
WITH change AS (
  SELECT version, kind, pattern FROM (VALUES
    (12, 'type', 'abstime reltime tinterval smgr'),
    (12, 'function', '%_transform(internal)'),
    (12, 'column', 'pg_attrdef.adsrc pg_class.relhasoids pg_constraint.consrc pg_proc.protransform pg_stat_ssl.clientdn
      pg_statistic_ext.stxdependencies pg_statistic_ext.stxndistinct'),
    (12, 'field', 'pg_stat_get_activity.sslclientdn'),
    (12, 'library', 'timetravel'),
    (13, 'type', 'opaque'),
    (13, 'function', 'ascii_to_%(% %_to_ascii(integer,% information_schema._pg_keysequal(%'),
    (13, 'signature', '_et_bit(bytea,%'),
    (13, 'relation', 'pg_pltemplate% information_schema.sql_languages information_schema.sql_packages information_schema.sql_sizing_profiles'),
    (13, 'column', 'pg_stat_wal_receiver.received_lsn'),
    (13, CASE WHEN :target < 18 THEN 'shorter' ELSE 'reordered' END, 'pg_control_init()'),
    (13, 'reordered', 'pg_stat_get_wal_receiver() pg_available_extension_versions()'),
    (13, 'field', 'pg_stat_get_wal_receiver.received_lsn pg_control_init.float4_pass_by_value'),
    (13, 'moved', 'pg_stat_get_wal_receiver.conninfo pg_available_extension_versions.comment
      pg_stat_activity.backend_type pg_stat_wal_receiver.conninfo pg_stat_%_tables.autoanalyze_count'),
    (13, 'symbol', 'txid_%'),
    (14, 'function', 'numeric_fac(% currtid(% binary_upgrade_set_next_toast_pg_type_oid(% %(integer,integer,cstring,internal,integer)'),
    (14, 'signature', 'array_append(% array_prepend(% array_cat(% array_position(% array_positions(% array_remove(% array_replace(%
      width_bucket(anyelement,% lag(%,anyelement) lead(%,anyelement) pg_terminate_backend(% pg_create_logical_replication_slot(%'),
    (14, 'operator', '!(% !!(NONE,bigint) @(box,% @(circle,% @(lseg,% @(point,% @(polygon,% ~(aclitem% ~(box,% ~(circle,% ~(path,% ~(polygon,%'),
    (14, 'column', 'pg_stat_ssl.compression'),
    (14, 'reordered', 'pg_get_keywords() pg_stat_get_activity(%'),
    (14, 'field', 'pg_stat_get_activity.sslcompression'),
    (14, 'moved', 'pg_get_keywords.catdesc pg_stat_activity.backend_type pg_stat_database.stats_reset pg_proc.proacl pg_type.typacl pg_range.rngsubdiff'),
    (14, 'shorter', 'pg_stat_ssl'),
    (14, 'symbol', 'split_text currtid_byreloid binary_upgrade_set_next_toast_pg_type_oid'),
    (14, 'overloaded', 'range_merge upper_inf lower_inc lower_inf upper_inc isempty'),
    (15, 'function', 'pg_start_backup(% pg_stop_backup(% pg_is_in_backup() pg_backup_start_time()
      close_lb(% close_sl(% dist_bl(% dist_lb(% path_center(% point(path)'),
    (15, 'operator', '##(line,box) ##(lseg,line) <->(box,line) <->(line,box) @@(NONE,path)'),
    (15, 'relation', 'pg_statistic_ext_data_stxoid_index'),
    (15, 'column', 'pg_database.datlastsysoid'),
    (15, 'moved', 'pg_database.datacl pg_constraint.conbin pg_index.indpred pg_collation.collversion'),
    (15, 'symbol', 'pg_start_backup pg_stop_backup% pg_is_in_backup pg_backup_start_time close_lb close_sl dist_bl dist_lb path_center'),
    (15, 'library', '%plpython2'),
    (15, 'overloaded', 'range_agg'),
    (16, 'signature', 'pg_get_publication_tables(%'),
    (16, 'reordered', 'pg_stat_get_activity(% pg_stat_get_subscription(% pg_hba_file_rules() pg_ident_file_mappings() pg_prepared_statement()'),
    (16, 'moved', 'pg_get_publication_tables.relid pg_get_publication_tables.qual pg_hba_file_rules.% pg_ident_file_mappings.%
      pg_prepared_statement%.custom_plans pg_prepared_statement%.from_sql pg_stat_get_activity.query_id pg_stat_%subscription.latest_end_time
      pg_stat_%_tables.%analyze_count pg_stat_%_indexes.idx_tup_fetch pg_auth_members.admin_option pg_database.datacl'),
    (16, 'symbol', 'pg_read_binary_file pg_read_file_v2'),
    (17, 'function', 'interval_accum% interval_avg(% interval_combine(% pg_read_file_old(% pg_rotate_logfile_old()
      pg_stat_get_bgwriter_%_checkpoints() pg_stat_get_buf_%_backend() pg_stat_get_checkpoint_%_time()'),
    (17, 'signature', 'pg_create_logical_replication_slot(% pg_logical_emit_message(%'),
    (17, 'column', 'pg_stat_bgwriter.buffers_backend% pg_stat_bgwriter.%checkpoint% pg_stat_progress_vacuum.%_dead_tuples
      pg_collation.colliculocale pg_database.daticulocale information_schema.element_types.domain_default'),
    (17, 'reordered', 'pg_get_replication_slots()'),
    (17, 'moved', 'pg_%replication_slots.conflicting pg_database.datacl pg_stat_subscription.latest_end_time'),
    (17, 'shorter', 'pg_stat_bgwriter information_schema.element_types'),
    (17, 'symbol', 'interval_accum% interval_combine pg_read_file pg_rotate_logfile_v2
      pg_stat_get_bgwriter_%_checkpoints pg_stat_get_buf_%_backend pg_stat_get_checkpoint_%_time'),
    (17, 'library', 'adminpack old_snapshot'),
    (17, 'overloaded', 'random'),
    (18, 'function', 'pg_stat_have_stats(% pg_timezone_abbrevs()'),
    (18, 'signature', 'json_strip_nulls(% jsonb_strip_nulls(%'),
    (18, 'column', 'pg_attribute.attcacheoff pg_backend_memory_contexts.parent pg_stat_io.op_bytes pg_stat_wal.wal_sync% pg_stat_wal.wal_write%'),
    (18, 'shorter', 'pg_stat_get_wal() pg_stat_wal'),
    (18, 'reordered', 'pg_stat_get_subscription_stats(% pg_stat_get_io() pg_get_replication_slots() pg_get_backend_memory_contexts()'),
    (18, 'field', 'pg_stat_get_io.op_bytes pg_stat_get_wal.wal_sync% pg_stat_get_wal.wal_write% pg_get_backend_memory_contexts.parent'),
    (18, 'moved', 'pg_%backend_memory_contexts.used_bytes pg_%replication_slots.synced pg_stat_get_io.% pg_stat_io.% pg_stat_%subscription_stats.stats_reset
      pg_stat_database.stats_reset pg_stat_checkpointer.stats_reset pg_class.relpartbound pg_constraint.conbin'),
    (18, 'symbol', 'pg_timezone_abbrevs'),
    (18, 'overloaded', 'reverse'),
    (18, 'cast', 'smallint>bytea integer>bytea bigint>bytea bytea>smallint bytea>integer bytea>bigint')
  ) AS list(version, kind, patterns), regexp_split_to_table(patterns, '\s+') AS pattern
  WHERE version > :major AND version <= :target OFFSET 0
), system_relation AS (
  SELECT oid, reltype, relnatts FROM pg_class WHERE relnamespace::regnamespace::text IN ('pg_catalog', 'information_schema')
), candidate(kinds, id, position, name) AS (
  SELECT '{function,signature,shorter,reordered}'::text[], oid, 0, oid::regprocedure::text FROM pg_proc WHERE oid < 16384
  UNION ALL SELECT '{overloaded}', oid, 0, proname::text FROM pg_proc WHERE oid < 16384
  UNION ALL SELECT CASE WHEN n + 2 > cardinality(proargnames) THEN '{field,moved}' ELSE '{field}' END::text[],
      p.oid, (row_number() OVER (PARTITION BY p.oid ORDER BY n))::int, proname || '.' || field
    FROM pg_proc p, unnest(proargnames, proargmodes) WITH ORDINALITY AS a(field, mode, n) WHERE p.oid < 16384 AND mode = 'o'
  UNION ALL SELECT '{operator}', oid, 0, oid::regoperator::text FROM pg_operator WHERE oid < 16384
  UNION ALL SELECT '{type}', oid, 0, typname::text FROM pg_type WHERE oid < 16384
  UNION ALL SELECT '{relation}', oid, 0, oid::regclass::text FROM system_relation
  UNION ALL SELECT '{column}', attrelid, attnum, attrelid::regclass || '.' || attname FROM pg_attribute JOIN system_relation ON oid = attrelid
  UNION ALL SELECT '{shorter}', reltype, 0, oid::regclass::text FROM system_relation
  UNION ALL SELECT '{moved}', reltype, attnum, attrelid::regclass || '.' || attname
    FROM pg_attribute JOIN system_relation ON oid = attrelid WHERE attnum + 2 > relnatts AND reltype <> 0
  UNION ALL SELECT '{symbol}', p.oid, 0, prosrc FROM pg_proc p JOIN pg_language l ON l.oid = prolang WHERE p.oid >= 16384 AND lanname = 'internal'
  UNION ALL SELECT '{library}', oid, 0, regexp_replace(probin, '^.*/|\.so$', '', 'g') FROM pg_proc WHERE oid >= 16384 AND probin <> ''
  UNION ALL SELECT '{cast}', oid, 0, castsource::regtype || '>' || casttarget::regtype FROM pg_cast WHERE oid >= 16384
), listed AS (
  SELECT version, kind, id, position, name FROM (SELECT *, unnest(kinds) AS kind FROM candidate OFFSET 0) AS c JOIN change USING (kind) WHERE name LIKE pattern
), lost_type AS (
  -- A relation takes its row type with it. From 14, a sequence has none.
  SELECT version, id FROM listed WHERE kind = 'type'
  UNION SELECT version, reltype FROM listed JOIN system_relation ON oid = id WHERE kind = 'relation' AND reltype <> 0
  UNION SELECT 14, reltype FROM pg_class WHERE relkind = 'S' AND reltype <> 0 AND :target >= 14
), changed AS (
  SELECT * FROM listed WHERE kind <> 'type'
  UNION ALL SELECT version, 'type', t.oid, 0, t.oid::regtype::text FROM lost_type JOIN pg_type own ON own.oid = id JOIN pg_type t ON t.oid IN (id, own.typarray)
  UNION ALL SELECT version, 'function', p.oid, 0, p.oid::regprocedure::text FROM lost_type JOIN pg_proc p ON id = prorettype OR id = ANY (proargtypes)
    WHERE p.oid < 16384 AND id < 16384 AND proname <> 'shell_in'
)
SELECT format('SELECT * FROM json_to_recordset(%L) AS c(version int, kind text, id oid, position int, name text)',
  coalesce(json_agg(changed), '[]')) AS changed, 0 AS ignored FROM changed \gset
