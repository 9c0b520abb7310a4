-- What pg_upgrade --check and RDS refuse in one database. An OID of 16384 or more marks a user's object.

-- Stored columns of a type whose values would not survive, at any depth. A view stores nothing.
WITH RECURSIVE part AS (
  SELECT typbasetype AS inner_type, oid AS outer_type FROM pg_type WHERE typtype = 'd'
  UNION ALL SELECT typelem, oid FROM pg_type WHERE typtype = 'b' AND typelem <> 0
  UNION ALL SELECT rngsubtype, rngtypid FROM pg_range
  UNION ALL SELECT atttypid, reltype FROM pg_attribute JOIN pg_class c ON c.oid = attrelid WHERE NOT attisdropped AND attnum > 0
), refused AS (
  SELECT t.oid, t.oid AS cause
  FROM pg_type t JOIN pg_namespace n ON n.oid = typnamespace
  WHERE typtype = 'c' AND (t.oid < 16384 OR nspname = 'information_schema')
    OR nspname IN ('pg_catalog', 'information_schema') AND (
      typname IN ('regcollation', 'regconfig', 'regdictionary', 'regnamespace', 'regoper', 'regoperator', 'regproc', 'regprocedure')
      OR typname = 'aclitem' AND :major < 16 AND :target >= 16
      OR typname = 'sql_identifier' AND :major < 12)
  UNION SELECT outer_type, cause FROM refused JOIN part ON inner_type = refused.oid WHERE outer_type >= 16384 OR inner_type = cause
), finding AS (
  SELECT 'Blocks', format('column %s.%I holds the type %s, which pg_upgrade cannot keep. Change it to text, or drop it.',
    attrelid::regclass, attname, min(cause::regtype::text))
  FROM refused
    JOIN pg_attribute ON atttypid = refused.oid AND NOT attisdropped
    JOIN pg_class c ON c.oid = attrelid AND relkind IN ('r', 'm', 'i') AND relpersistence <> 't'
    JOIN pg_namespace n ON n.oid = relnamespace AND nspname NOT IN ('pg_catalog', 'information_schema')
  GROUP BY attrelid, attname
) :report;

WITH finding AS (
  SELECT 'Blocks', format('column %s.%I %s', inhrelid::regclass, child.attname, problem)
  FROM pg_inherits
    JOIN pg_class c ON c.oid = inhrelid AND relkind IN ('r', 'p', 'f') AND relpersistence <> 't'
    JOIN pg_attribute parent ON parent.attrelid = inhparent AND parent.attnum > 0 AND NOT parent.attisdropped
    JOIN pg_attribute child ON child.attrelid = inhrelid AND child.attname = parent.attname,
    LATERAL (VALUES
      (parent.attnotnull AND NOT child.attnotnull AND :major < 18, 'may be null, unlike its parent''s. Give it SET NOT NULL.'),
      (CASE WHEN child.atthasdef AND :target >= 16 THEN to_jsonb(child) -> 'attgenerated' <> to_jsonb(parent) -> 'attgenerated' END,
        'must be generated only if its parent''s is. Give it DROP EXPRESSION, or detach the table.'),
      (relispartition AND child.attidentity <> '' AND :major < 17 AND :target >= 17, 'is an identity column of a partition. Give it DROP IDENTITY.')
    ) AS rule(applies, problem)
  WHERE applies
  UNION ALL
  SELECT 'Blocks', format('table %s is declared WITH OIDS. Run ALTER TABLE %1$s SET WITHOUT OIDS.', c.oid::regclass)
  FROM pg_class c WHERE :major < 12 AND c.oid >= 16384 AND relpersistence <> 't' AND to_jsonb(c) ->> 'relhasoids' = 'true'
  UNION ALL
  SELECT 'Blocks', format('operator %s is postfix, which PostgreSQL 14 removed. Drop it, and call its function.', oid::regoperator)
  FROM pg_operator WHERE oid >= 16384 AND oprright = 0 AND :major < 14 AND :target >= 14
  UNION ALL
  SELECT 'Blocks', format('encoding conversion %s.%I cannot be kept in PostgreSQL 14. Drop it, and create it again afterwards.', connamespace::regnamespace, conname)
  FROM pg_conversion WHERE oid >= 16384 AND :major < 14 AND :target >= 14
  UNION ALL
  SELECT 'Warning', format('function %s needs the library %s, and is in no extension. Make sure that the target has it.', p.oid::regprocedure, probin)
  FROM pg_proc p WHERE p.oid >= 16384 AND probin <> '' AND NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = (p.tableoid, p.oid, 'e'))
  UNION ALL
  SELECT 'Warning', format('%s large objects may exhaust the memory of the upgrade. AWS advises 32 GB for 25 million; vacuumlo removes orphans.', count(*))
  FROM pg_largeobject_metadata HAVING count(*) >= 1000000
) :report;

-- Extensions that AWS says to update or drop first.
WITH finding AS (
  SELECT level, format('extension %I %s %s', extname, extversion, problem)
  FROM pg_extension LEFT JOIN pg_available_extensions ON name = extname,
    LATERAL (SELECT extname ~ '^(postgis(_raster|_topology|_tiger_geocoder)?|address_standardizer(_data_us)?|pgrouting)$',
      string_to_array(substring(extversion FROM '^\d+(?:\.\d+)*'), '.')::numeric[],
      string_to_array(substring(default_version FROM '^\d+(?:\.\d+)*'), '.')::numeric[]) AS v(is_spatial, installed, offered),
    LATERAL (VALUES
      (is_spatial AND installed < offered, CASE WHEN installed[1:2] < offered[1:2] THEN 'Blocks' ELSE 'Warning' END,
        format('must be updated to %s first. Use ALTER EXTENSION UPDATE, or postgis_extensions_upgrade().', default_version)),
      (extname = 'rdkit' AND installed <= '{4,6,0}' AND :major < 17 AND :target >= 17, 'Blocks', 'must be newer than 4.6.0. Update it, or drop it.'),
      (extname IN ('tsearch2', 'chkpass'), 'Blocks', 'is no longer offered. Drop it.'),
      (extname = 'pg_repack', 'Warning', 'cannot be updated. Drop it, and create it again after the upgrade.')
    ) AS rule(applies, level, problem)
  WHERE applies
) :report;

SELECT :major >= 17 AS keeps_subscriptions, 0 AS ignored \gset
\if :keeps_subscriptions
WITH finding AS (
  SELECT 'Blocks', format('subscription %I %s', subname, problem)
  FROM pg_subscription s JOIN pg_database d ON d.oid = subdbid AND datname = current_database(), LATERAL (
    SELECT format('is still copying table %s. Wait until it has finished, or drop the subscription.', srrelid::regclass)
    FROM pg_subscription_rel WHERE srsubid = s.oid AND srsubstate NOT IN ('i', 'r')
    UNION ALL
    SELECT 'has no replication origin. Drop it, and create it again.'
    WHERE 'pg_' || s.oid NOT IN (SELECT roname FROM pg_replication_origin)
  ) AS why(problem)
) :report;
\else
WITH finding AS (
  SELECT 'Warning', format('subscription %I will be disabled and lose its position. Stop writes at its publisher first; afterwards enable and refresh it.', subname)
  FROM pg_subscription JOIN pg_database d ON d.oid = subdbid AND datname = current_database()
) :report;
\endif
