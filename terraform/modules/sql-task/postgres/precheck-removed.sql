-- What passes pg_upgrade --check, and then breaks the restore because it uses something that the target lacks.

-- pg_depend leaves out what is built in, so the parsed form of every stored expression is searched instead.
-- :expressions gives those of views, rules, defaults, constraints, indexes, policies, triggers, functions and so on.
SELECT format($$SELECT e.* FROM (%s) AS e(class, object, relation, schema, source, tree)
    LEFT JOIN pg_class c ON c.oid = relation JOIN pg_namespace n ON n.oid = coalesce(relnamespace, schema)
    WHERE object >= 16384 AND tree IS NOT NULL AND nspname !~ '^(pg_temp_|information_schema$)'$$,
  string_agg(format('SELECT %s::oid, %s, %s::oid, %s::oid, %L::text, %I::text FROM %s WHERE %s',
    class::regclass::oid, object, relation, schema, attname, attname, catalog, condition), ' UNION ALL ')) AS expressions, 0 AS ignored
FROM (VALUES
  ('pg_rewrite', 'pg_class', 'ev_class', 'ev_class', 'NULL', $$rulename = '_RETURN'$$),
  ('pg_rewrite', 'pg_rewrite', 'oid', 'ev_class', 'NULL', $$rulename <> '_RETURN'$$),
  ('pg_attrdef', 'pg_attrdef', 'oid', 'adrelid', 'NULL', 'true'),
  ('pg_constraint', 'pg_constraint', 'oid', 'conrelid', 'connamespace', 'true'),
  ('pg_index', 'pg_class', 'indexrelid', 'indrelid', 'NULL', 'indisvalid'),
  ('pg_partitioned_table', 'pg_class', 'partrelid', 'partrelid', 'NULL', 'true'),
  ('pg_policy', 'pg_policy', 'oid', 'polrelid', 'NULL', 'true'),
  ('pg_trigger', 'pg_trigger', 'oid', 'tgrelid', 'NULL', 'true'),
  ('pg_statistic_ext', 'pg_statistic_ext', 'oid', 'stxrelid', 'NULL', 'true'),
  ('pg_publication_rel', 'pg_publication_rel', 'oid', 'prrelid', 'NULL', 'true'),
  ('pg_proc', 'pg_proc', 'oid', 'NULL', 'pronamespace', 'true'),
  ('pg_type', 'pg_type', 'oid', 'NULL', 'typnamespace', 'true')
) AS place(catalog, class, object, relation, schema, condition)
  JOIN pg_attribute ON attrelid = catalog::regclass AND atttypid = 'pg_node_tree'::regtype \gset

WITH changed AS (:changed), expression AS (:expressions), used(class, object, kinds, id, position) AS (
  SELECT class, object, CASE WHEN m[1] ~ 'type' THEN '{type}' WHEN m[1] = 'opno' THEN '{operator}'
    WHEN m[1] = 'relid' THEN '{relation}' ELSE '{function}' END::text[], m[2]::oid, 0
  FROM expression, regexp_matches(tree, ':(funcid|aggfnoid|winfnoid|opno|relid|consttype|resulttype|row_typeid|varattno 0 :vartype) (\d+)', 'g') AS m
  UNION ALL
  -- The columns that a query reads are numbered from that of the last system column.
  SELECT class, object, '{column}', m[1]::oid, n::int - CASE WHEN :major < 12 THEN 8 ELSE 7 END
  FROM expression, regexp_matches(tree, ':relid (\d+) [^{}]*:selectedCols \(b ([\d ]+)\)', 'g') AS m, unnest(string_to_array(m[2], ' ')) AS n
  UNION ALL
  -- A function in FROM is restored with a name for each of its old columns.
  SELECT class, object, '{shorter,reordered}', unnest(m)::oid, 0
  FROM expression, regexp_matches(tree, ':funcexpr \{FUNCEXPR :funcid (\d+) :funcresulttype (\d+)', 'g') AS m
  UNION ALL
  -- A moved column then has its name twice, which matters if the view uses it.
  SELECT class, object, '{moved}', id, position
  FROM expression JOIN changed ON kind = 'moved' AND class = 'pg_class'::regclass AND source = 'ev_action'
  WHERE CASE WHEN tree ~ format(':funcexpr \{FUNCEXPR :funcid (\d+ :funcresulttype )?%s ', id)
    THEN pg_get_viewdef(object) ~ format('\m%s\M.*\m%1$s\M', split_part(name, '.', 2)) END
  UNION ALL
  SELECT class, object, ARRAY[kind], id, position
  FROM changed LEFT JOIN pg_class c ON c.oid = id AND kind = 'column' JOIN expression ON strpos(tree, 'FIELDSELECT') > 0
  WHERE kind IN ('field', 'column') AND tree ~ format(
    'FIELDSELECT :arg \{FUNCEXPR :funcid (\d+ :funcresulttype )?%s (?:[^{}]|\{[^{}]*\})*\} :fieldnum %s ', coalesce(reltype, id), position)
  UNION ALL
  -- A constant such as 'name'::regproc is kept as the bytes of an OID.
  SELECT class, object, CASE m[1] WHEN '24' THEN '{function,overloaded}' WHEN '2202' THEN '{function,signature}'
    WHEN '2205' THEN '{relation}' WHEN '2206' THEN '{type}' ELSE '{operator}' END::text[],
    ((m[2]::int & 255) + (m[3]::int & 255) * 256)::oid, 0
  FROM expression, regexp_matches(tree, ':consttype (24|220[2-6]) [^{}]*:constvalue 4 \[ (-?\d+) (-?\d+) 0 0 ', 'g') AS m
  UNION ALL
  -- PostgreSQL 14 moved the array functions to anycompatible, which breaks only an aggregate that is polymorphic itself.
  SELECT 'pg_proc'::regclass, aggfnoid, CASE WHEN ARRAY[aggtranstype, aggmtranstype] && '{anyarray,anyelement}'::regtype[]::oid[]
    THEN '{function,signature}' ELSE '{function}' END::text[], f, 0
  FROM pg_aggregate, unnest(ARRAY[aggtransfn, aggfinalfn, aggcombinefn, aggmtransfn, aggminvtransfn, aggmfinalfn]) AS f
  UNION ALL SELECT 'pg_proc'::regclass, aggfnoid, '{operator}', aggsortop, 0 FROM pg_aggregate
  UNION ALL SELECT tableoid, oid, '{function,signature}', oprcode, 0 FROM pg_operator
  UNION ALL SELECT tableoid, oid, '{function,signature}', castfunc, 0 FROM pg_cast
  UNION ALL SELECT tableoid, oid, '{function,signature}', amproc, 0 FROM pg_amproc
  UNION ALL SELECT tableoid, oid, '{operator}', amopopr, 0 FROM pg_amop
  UNION ALL SELECT tableoid, oid, '{type}', typbasetype, 0 FROM pg_type WHERE typtype = 'd'
  UNION ALL SELECT 'pg_type'::regclass, rngtypid, '{type}', rngsubtype, 0 FROM pg_range
  UNION ALL SELECT tableoid, oid, '{type}', unnest(coalesce(proallargtypes, proargtypes::oid[]) || prorettype), 0 FROM pg_proc
  UNION ALL SELECT c.tableoid, c.oid, '{type}', atttypid, 0 FROM pg_class c JOIN pg_attribute ON attrelid = c.oid WHERE relkind <> 'v' AND relpersistence <> 't'
  UNION ALL SELECT 'pg_proc'::regclass, id, ARRAY[kind], id, 0 FROM changed WHERE kind IN ('symbol', 'library')
), finding AS (
  SELECT CASE kind WHEN 'reordered' THEN 'Warning' ELSE 'Blocks' END,
    format('%s uses %s, %s. %s', coalesce('extension ' || quote_ident(extname), pg_describe_object(class, object, 0)),
      CASE WHEN kind IN ('signature', 'overloaded') THEN 'function' WHEN kind IN ('shorter', 'reordered') THEN 'the rows of'
        WHEN kind IN ('field', 'moved') THEN 'column' ELSE kind END || ' ' || name,
      format(CASE WHEN kind IN ('signature', 'overloaded') THEN 'whose arguments change in PostgreSQL %s'
        WHEN kind = 'moved' THEN 'whose place changes in PostgreSQL %s'
        WHEN kind IN ('shorter', 'reordered') THEN 'whose columns change in PostgreSQL %s' ELSE 'which PostgreSQL %s removed' END, version),
      CASE WHEN extname IS NULL THEN 'Drop it, and create it again for the new version afterwards.' ELSE 'Update the extension, or drop it.' END)
  FROM used JOIN changed USING (id, position)
    LEFT JOIN pg_depend ON (classid, objid, deptype) = (class, object, 'e') LEFT JOIN pg_extension x ON x.oid = refobjid
  WHERE kind = ANY (kinds) AND object >= 16384
  UNION ALL
  SELECT 'Blocks', format('%s is built into PostgreSQL %s. Drop it.', pg_describe_object('pg_cast'::regclass, id, 0), version)
  FROM changed WHERE kind = 'cast'
  UNION ALL
  -- A body that is kept as text is restored unread.
  SELECT 'Warning', format('function %s mentions %s, which PostgreSQL %s removed. It may fail when it is called.', p.oid::regprocedure, name, version)
  FROM changed, pg_proc p
  WHERE kind IN ('function', 'relation', 'column') AND p.oid >= 16384 AND probin IS NULL AND name !~ '^point|abstime|reltime|tinterval|cstring'
    AND strpos(prosrc, substring(name FROM '^[^.(]+')) > 0 AND strpos(prosrc, substring(split_part(name, '(', 1) FROM '[^.]+$')) > 0
) :report;

-- Rights on a system object are restored where they differ from those that it began with. RDS looks after its own roles.
WITH changed AS (:changed), granted(class, id, position, name, version, acl, first_acl) AS (
  SELECT p.tableoid, id, position, 'function ' || name, version, proacl, acldefault('f', proowner)
  FROM changed JOIN pg_proc p ON p.oid = id WHERE kind IN ('function', 'signature') AND name !~ '^information_schema'
  UNION ALL
  SELECT c.tableoid, id, position, 'table ' || name, version, relacl, acldefault('r', relowner)
  FROM changed JOIN pg_class c ON c.oid = id WHERE kind = 'relation' AND name !~ '^information_schema'
  UNION ALL
  SELECT 'pg_class'::regclass, id, attnum, format('column %s.%s', id::regclass, attname), version, attacl, '{}'
  FROM changed JOIN pg_attribute ON attrelid = id AND (kind = 'relation' OR kind = 'column' AND attnum = position) WHERE name !~ '^information_schema'
), finding AS (
  SELECT 'Blocks', format('the rights of %s on %s were changed, and PostgreSQL %s no longer has it in that form. Undo the GRANT or REVOKE.',
    coalesce(nullif(split_part(item::text, '=', 1), ''), 'PUBLIC'), name, version)
  FROM granted LEFT JOIN pg_init_privs ON (classoid, objoid, objsubid) = (class, id, position),
    coalesce(initprivs, first_acl) AS original, unnest(acl || original) AS item
  WHERE item = ANY (acl) <> (item = ANY (original)) AND item::text !~ '^(rds_superuser|rds_replication|rdsrepladmin)='
) :report;
