-- Defines :plan, a block that plans the statement in rollout.statement and leaves the outcome in rollout.result.
-- It executes nothing. Each statement has a read-only transaction of its own, which frees the locks that planning takes.
SET default_transaction_read_only = on;
SET lock_timeout = '1s';
SET statement_timeout = '30s';

SELECT $plan$
DECLARE
  statement jsonb := convert_from(decode(current_setting('rollout.statement'), 'base64'), 'UTF8');
  role name := statement ->> 'rolname';
  -- Recording turns constants into parameters, also where the grammar takes no parameter.
  repaired text := regexp_replace(regexp_replace(statement ->> 'query',
    '\m(interval|date|time(?:stamp)?(?:tz|(?:\s*\(\d\))?(?:\s+with(?:out)?\s+time\s+zone)?)|uuid|jsonb?|inet|text|numeric|boolean)\s+(\$\d+)', '\2::\1 ', 'gi'),
    '\m(extract\s*\(\s*)\$\d+(\s+from)\M', '\1epoch\2', 'gi');
  -- A parameter with a word directly after it stands for 1and, which 15 refuses, or for 'a'and, which is fine.
  glued text := '(?<![\w$])\$(\d+)(?=[A-Za-z_])';
  types text[] := '{}';
  path text := (SELECT CASE WHEN source IN ('user', 'database user', 'session') AND EXISTS (
      SELECT FROM pg_db_role_setting, unnest(setconfig) AS own WHERE setrole = (SELECT oid FROM pg_roles WHERE rolname = session_user) AND own ~ '^search_path=')
    THEN boot_val ELSE reset_val END FROM pg_settings WHERE name = 'search_path');
  option record;
  command text;
  missing int;
  parameters regtype[];
  plan jsonb;
  names jsonb;
  -- How far the statement got: 1 if it was prepared, and 2 if it was planned too, which takes rights to its tables.
  reached int := 0;
  state text;
BEGIN
  IF EXISTS (SELECT FROM pg_prepared_statements WHERE name = 'checked') THEN DEALLOCATE checked; END IF;
  BEGIN
    -- A recorded text can hold several statements, and EXECUTE would run all but the first.
    IF regexp_replace(repaired, '^(\s|--[^\n\r]*)+', '') ~ ';\s*\S' THEN RAISE feature_not_supported; END IF;
    FOR option IN
      SELECT name, substr(entry, length(name) + 2) AS value
      FROM pg_db_role_setting, unnest(setconfig) AS entry JOIN pg_settings ON name = split_part(entry, '=', 1)
      WHERE setrole IN (0, (SELECT oid FROM pg_roles WHERE rolname = role)) AND setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
        AND context = 'user' AND name ~ '^(search_path|work_mem|effective_cache_size|enable_.*|.*_cost|.*_collapse_limit)$'
      ORDER BY setrole, setdatabase
    LOOP
      IF option.name = 'search_path' THEN path := option.value; ELSE PERFORM set_config(option.name, option.value, true) AS ignored; END IF;
    END LOOP;
    path := replace(path, '"$user"', quote_ident(role));
    -- With NULL for each parameter, pruning would leave no partition in the plan.
    PERFORM set_config('plan_cache_mode', 'force_generic_plan', true), set_config('enable_partition_pruning', 'off', true) AS ignored;
    -- Planning runs stable functions, so it is done as the statement's own role wherever the user may become that.
    BEGIN
      PERFORM set_config('role', role, true) AS ignored;
    EXCEPTION WHEN insufficient_privilege OR invalid_parameter_value THEN NULL;
    END;

    LOOP
      command := format('PREPARE checked %s AS %s', '(' || nullif(array_to_string(types, ', ', 'unknown'), '') || ')', regexp_replace(repaired, glued, '\& ', 'g'));
      BEGIN
        PERFORM set_config('search_path', path, true) AS ignored;
        EXECUTE command;
        PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true) AS ignored;
        EXIT;
      EXCEPTION WHEN indeterminate_datatype THEN
        missing := substring(SQLERRM FROM '\$(\d+)');
        IF missing IS NULL OR types[missing] IS NOT NULL THEN RAISE; END IF;
        types := types || array_fill(NULL::text, ARRAY[greatest(missing - cardinality(types), 0)]);
        types[missing] := 'text';
      END;
    END LOOP;
    parameters := (SELECT parameter_types AS ignored FROM pg_prepared_statements WHERE name = 'checked');
    IF current_setting('server_version_num')::int >= 150000 AND EXISTS (
      SELECT FROM regexp_matches(regexp_replace(repaired, '--[^\n]*|/\*([^*]|\*+[^*/])*\*+/|"[^"]*"|''[^'']*''', ' ', 'g'), glued, 'g') AS m
      JOIN pg_type t ON t.oid = parameters[m[1]::int] WHERE typcategory = 'N')
    THEN RAISE syntax_error; END IF;
    reached := 1;

    command := concat('EXPLAIN (FORMAT JSON) EXECUTE checked', '(' || nullif(array_to_string(array_fill('NULL'::text, ARRAY[cardinality(parameters)]), ', '), '') || ')');
    PERFORM set_config('search_path', path, true) AS ignored;
    EXECUTE command INTO plan;
    PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true), pg_catalog.set_config('role', 'none', true) AS ignored;
    reached := 2;
  EXCEPTION WHEN OTHERS OR query_canceled THEN
    state := SQLSTATE;
  END;

  -- Only the kinds of node and the names of tables, indexes and functions leave the server, since a plan may quote constants.
  names := jsonb_path_query_array(plan, 'strict $.**."Relation Name"', '{}', true);
  PERFORM set_config('rollout.result', translate(encode(convert_to((statement - 'query' || jsonb_build_object(
    'database', current_database(), 'reached', reached, 'state', state, 'has_parameters', repaired ~ '\$\d', 'cost', plan #> '{0,Plan,Total Cost}',
    'nodes', jsonb_path_query_array(plan, 'strict $.**."Node Type"', '{}', true),
    'names', names || jsonb_path_query_array(plan, 'strict $.**."Index Name"', '{}', true) || jsonb_path_query_array(plan, 'strict $.**."Function Name"', '{}', true),
    'has_statistics', NOT EXISTS (
      SELECT FROM jsonb_array_elements_text(names) AS used(name) JOIN pg_class c ON relname = used.name::name
      WHERE c.oid >= 16384 AND relkind IN ('r', 'm') AND relpersistence <> 't' AND pg_relation_size(c.oid) > 0
        AND coalesce(pg_stat_get_last_analyze_time(c.oid), pg_stat_get_last_autoanalyze_time(c.oid)) IS NULL
        AND NOT EXISTS (SELECT FROM pg_stats WHERE tablename = relname))))::text, 'UTF8'), 'base64'), E'\n', ''), false) AS ignored;
END $plan$ AS plan, 0 AS ignored \gset
