-- What works today, but cannot be created again the way that the restore does it.

WITH finding AS (
  SELECT 'Blocks', format('function %s sets %s, but PostgreSQL %s %s. Run ALTER ROUTINE %1$s RESET %5$I.',
    p.oid::regprocedure, setting, :target, reason, split_part(setting, '=', 1))
  FROM pg_proc p, unnest(proconfig) AS setting, LATERAL (:why_setting_is_refused) AS why
  WHERE NOT pg_is_other_temp_schema(pronamespace)
  UNION ALL
  SELECT 'Blocks', format('table %s sets %s, an abbreviation that PostgreSQL 14 refuses. Set it to on or off.', c.oid::regclass, option)
  FROM pg_class c, unnest(reloptions) AS option
  WHERE :major < 14 AND :target >= 14 AND relkind IN ('r', 'm') AND option ~* '^vacuum_index_cleanup=(?!(on|off|true|false|yes|no|1|0)$)'
  UNION ALL
  SELECT 'Blocks', format('range type %s needs the name %s for its multirange type in PostgreSQL 14. Rename one of the two.', r.oid::regtype, t.oid::regtype)
  FROM pg_type r JOIN pg_type t ON t.typnamespace = r.typnamespace AND t.typname = CASE WHEN r.typname ~ 'range'
    THEN regexp_replace(r.typname, 'range', 'multirange') ELSE left(r.typname, 52) || '_multirange' END::name
  WHERE r.typtype = 'r' AND :major < 14 AND :target >= 14
  UNION ALL
  SELECT 'Blocks', format('constraint %I on %s has the name that PostgreSQL 18 gives to a NOT NULL constraint. Rename it.', conname, conrelid::regclass)
  FROM pg_constraint JOIN pg_class c ON c.oid = conrelid JOIN pg_attribute ON attrelid = conrelid AND attnotnull
  WHERE :major < 18 AND :target >= 18 AND conname = concat(relname, '_', attname, '_not_null') AND NOT (contype = 'c' AND convalidated AND conislocal)
  UNION ALL
  SELECT 'Blocks', format('foreign key %I on %s joins a nondeterministic collation to another, which PostgreSQL 18 refuses. Give both columns the same.', conname, conrelid::regclass)
  FROM pg_constraint, unnest(conkey, confkey) AS k(own, other), pg_attribute a, pg_attribute b, pg_collation l
  WHERE contype = 'f' AND :major < 18 AND :target >= 18 AND (a.attrelid, a.attnum, b.attrelid, b.attnum) = (conrelid, own, confrelid, other)
    AND a.attcollation <> b.attcollation AND l.oid IN (a.attcollation, b.attcollation) AND to_jsonb(l) ->> 'collisdeterministic' = 'false'
  UNION ALL
  SELECT 'Blocks', format('extension %I was installed with rights for a role that has been dropped (OID %s). Drop the extension, and create it again.', extname, role)
  FROM pg_init_privs JOIN pg_depend ON (classid, objid, deptype) = (classoid, objoid, 'e') JOIN pg_extension x ON x.oid = refobjid,
    aclexplode(initprivs), unnest(ARRAY[grantor, grantee]) AS role
  WHERE role <> 0 AND role NOT IN (SELECT oid FROM pg_roles)
  UNION ALL
  SELECT 'Blocks', format('%s uses %s, which was added to pg_catalog and is not restored. Move that to another schema.',
    pg_describe_object(classid, objid, 0), pg_describe_object(refclassid, refobjid, 0))
  FROM pg_depend d JOIN (
    SELECT tableoid, oid, pronamespace FROM pg_proc UNION ALL SELECT tableoid, oid, oprnamespace FROM pg_operator
    UNION ALL SELECT tableoid, oid, collnamespace FROM pg_collation UNION ALL SELECT tableoid, oid, cfgnamespace FROM pg_ts_config
    UNION ALL SELECT tableoid, oid, dictnamespace FROM pg_ts_dict UNION ALL SELECT tableoid, oid, typnamespace FROM pg_type WHERE typelem = 0
  ) AS added(class, id, schema) ON (class, id) = (refclassid, refobjid)
  WHERE id >= 16384 AND schema = 'pg_catalog'::regnamespace AND deptype = 'n'
    AND NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = (class, id, 'e'))
    AND (pg_identify_object(classid, objid, 0)).schema IS DISTINCT FROM 'pg_catalog'
) :report;

-- The restore runs with an empty search_path, and these forms have no place for the schema of their operator.
WITH expression AS (:expressions), finding AS (
  SELECT 'Blocks', format('%s compares values of type %s by IS DISTINCT FROM, NULLIF, CASE or USING, which cannot be restored. Write it with the operator = itself.',
    pg_describe_object(class, object, 0), oprleft::regtype)
  FROM expression, regexp_matches(tree, '(?:(?:DISTINCTEXPR|NULLIFEXPR|:usingClause \([^{}]*\)[^{}]*(?:\{BOOLEXPR [^{}]*)?\{OPEXPR) :opno (\d+)|:opno (\d+) [^{}]*\{CASETESTEXPR)', 'g') AS m
    JOIN pg_operator o ON o.oid = coalesce(m[1], m[2])::oid JOIN pg_type t ON t.oid = oprleft
  WHERE oprnamespace <> 'pg_catalog'::regnamespace AND t.oid >= 16384 AND typtype = 'b' AND typcategory <> 'A'
    AND NOT EXISTS (SELECT FROM pg_cast WHERE castsource = oprleft AND castcontext = 'i' AND casttarget < 16384)
  UNION ALL
  SELECT 'Blocks', format('%s calls %s, which can no longer be told from %s. Drop or rename one of the two.',
    pg_describe_object(class, object, 0), f.oid::regprocedure, g.oid::regprocedure)
  FROM pg_proc f JOIN pg_proc g ON (g.proname, g.pronamespace) = (f.proname, f.pronamespace) AND g.pronargs > f.pronargs
    JOIN expression ON strpos(tree, format(':funcid %s ', f.oid)) > 0 AND tree !~ 'NAMEDARGEXPR'
  WHERE f.oid >= 16384 AND g.pronargs - g.pronargdefaults <= f.pronargs - f.pronargdefaults AND f.provariadic = 0 AND g.provariadic = 0
    AND NOT EXISTS (SELECT FROM generate_series(0, f.pronargs - 1) AS n WHERE f.proargtypes[n] <> g.proargtypes[n])
) :report;

-- The expressions of indexes, partition keys and generated columns must still be immutable when they are restored.
SELECT $$SELECT * FROM (:expressions) AS e WHERE source IN ('indexprs', 'indpred', 'partexprs') OR source = 'adbin' AND EXISTS (
  SELECT FROM pg_attrdef d JOIN pg_attribute a ON (attrelid, attnum) = (adrelid, adnum) WHERE d.oid = object AND to_jsonb(a) ->> 'attgenerated' <> '')$$
  AS immutable_expressions, 0 AS ignored \gset
WITH expression AS (:immutable_expressions), finding AS (
  SELECT 'Blocks', format('%s turns an interval into text, which is not immutable from PostgreSQL 15. Drop it, or rewrite it.', pg_describe_object(class, object, 0))
  FROM expression WHERE :major < 15 AND :target >= 15
    AND tree ~ '(COERCEVIAIO :arg|:opfuncid 2004 [^{}]*|:opfuncid 2003 (?:[^{}]|\{[^{}]*\})*) ?\{\w+ [^{}]*type 1186 '
  UNION ALL
  -- A simple SQL function is judged by its body instead of its label.
  SELECT CASE WHEN lanname = 'sql' AND proconfig IS NULL AND NOT prosecdef THEN 'Warning' ELSE 'Blocks' END,
    format('%s calls %s, which is no longer marked IMMUTABLE. Mark it so, if it is.', pg_describe_object(class, object, 0), p.oid::regprocedure)
  FROM expression, regexp_matches(tree, 'funcid (\d+)', 'g') AS m JOIN pg_proc p ON p.oid = m[1]::oid JOIN pg_language l ON l.oid = prolang
  WHERE p.oid >= 16384 AND provolatile <> 'i'
) :report;

-- The restore expands the SQL functions in them, and in the checks of child tables, with its empty search_path.
-- The validator reads a body in the same way, without running it.
WITH RECURSIVE expression AS (
  :immutable_expressions
  UNION ALL SELECT e.* FROM (:expressions) AS e JOIN pg_constraint k ON k.oid = object JOIN pg_class c ON c.oid = relation
  WHERE source = 'conbin' AND convalidated AND (relispartition OR NOT conislocal)
), expandable AS (
  SELECT p.oid, proname, prosrc, proisstrict FROM pg_proc p JOIN pg_language l ON l.oid = prolang
  WHERE p.oid >= 16384 AND lanname = 'sql' AND proconfig IS NULL AND NOT prosecdef AND NOT proretset AND prosrc !~ ';\s*\w'
), expanded AS (
  SELECT class, object, m[1]::oid AS id FROM expression, regexp_matches(tree, 'funcid (\d+)', 'g') AS m
  UNION
  SELECT class, object, callee.oid FROM expanded JOIN expandable caller ON caller.oid = id JOIN expandable callee
    ON strpos(replace(caller.prosrc, '"', ''), '.' || callee.proname || '(') > 0 AND (callee.proisstrict OR NOT caller.proisstrict)
  WHERE caller.prosrc !~* '\mfrom\M|\(\s*select\M'
)
SELECT count(*) > 0 AS has_functions, set_config('rollout.functions', json_agg(json_build_array(id, pg_describe_object(class, object, 0)))::text, false) AS ignored
FROM expanded JOIN expandable ON oid = id \gset
\if :has_functions
SET check_function_bodies = on;
DO $$
DECLARE
  used json;
  findings jsonb := '[]';
BEGIN
  FOR used IN SELECT json_array_elements(current_setting('rollout.functions')::json) LOOP
    BEGIN
      PERFORM fmgr_sql_validator((used ->> 0)::oid);
    EXCEPTION WHEN OTHERS THEN
      findings := findings || jsonb_build_object('level', CASE SQLSTATE WHEN '42501' THEN 'Warning' ELSE 'Blocks' END, 'message',
        format('%s calls %s, which fails without a search_path: %s. %s', used ->> 1, (used ->> 0)::oid::regprocedure, SQLERRM, coalesce(
          (SELECT format('That function belongs to extension %I. Update the extension if that helps, or drop what calls the function until after the upgrade.', extname)
            FROM pg_depend JOIN pg_extension x ON x.oid = refobjid WHERE (classid, objid, deptype) = ('pg_proc'::regclass, (used ->> 0)::oid, 'e')),
          'Name the schemas in its body, or give it SET search_path.')));
    END;
  END LOOP;
  PERFORM set_config('rollout.findings', findings::text, false);
END $$;
WITH finding AS (SELECT * FROM json_to_recordset(current_setting('rollout.findings')::json) AS f(level text, message text)) :report;
\endif
