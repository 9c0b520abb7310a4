-- Compares the outcomes in rollout.old and rollout.new. It takes the psql variables excused and recorded.
SET default_transaction_read_only = on;

WITH outcome AS (
  SELECT side, o.*, (SELECT string_agg(DISTINCT quote_ident(name), ', ') FROM jsonb_array_elements_text(names) AS name) AS objects
  FROM unnest(ARRAY['old', 'new']) AS side, regexp_matches(current_setting('rollout.' || side), '\S+', 'g') AS encoded,
    jsonb_to_record(convert_from(decode(encoded[1], 'base64'), 'UTF8')::jsonb) AS o(database text, rolname text, queryid text, calls numeric, milliseconds numeric,
      reached int, state text, has_parameters boolean, cost numeric, nodes jsonb, names jsonb, has_statistics boolean)
), recorded AS (
  -- Production ran on before the totals were read, so their time serves only if some statement has no outcome.
  SELECT statements, nullif(CASE WHEN seen >= statements THEN seen_milliseconds ELSE milliseconds END, 0) AS milliseconds, hidden
  FROM json_to_record(:'recorded') AS r(statements int, milliseconds numeric, hidden int),
    (SELECT count(*), sum(milliseconds) FROM outcome WHERE side = 'old') AS o(seen, seen_milliseconds)
), pair AS (
  SELECT queryid, o.milliseconds, o.reached AS old_reached, n.reached AS new_reached, n.state, n.has_statistics,
    o.cost AS old_cost, n.cost AS new_cost, o.objects AS old_objects, n.objects AS new_objects, (o.nodes, o.names) <> (n.nodes, n.names) AS has_other_shape,
    format('query %s of role %I in database %I (%s call(s), %s%% of the time)', queryid, rolname, database, o.calls, coalesce(round(100 * o.milliseconds / r.milliseconds, 1), 0)) AS subject,
    queryid = ANY (regexp_split_to_array(:'excused', '[ ,]+')) AS is_excused,
    -- A missing right or a timeout says nothing about the version. Nor does a type that is unclear only since a constant became a parameter.
    n.reached < o.reached AND n.state ~ '^(42|0A|3F|22)' AND n.state <> '42501' AND NOT (n.has_parameters AND n.state IN ('42725', '42P08', '42P18')) AS breaks
  FROM outcome o JOIN outcome n USING (database, rolname, queryid), recorded r WHERE o.side = 'old' AND n.side = 'new'
), total AS (
  SELECT count(*) FILTER (WHERE is_checked) AS checked, coalesce(sum(milliseconds) FILTER (WHERE is_checked), 0) AS checked_milliseconds,
    count(*) FILTER (WHERE is_planned AND has_statistics) AS compared, count(*) FILTER (WHERE is_planned AND NOT has_statistics) AS not_analyzed,
    count(*) FILTER (WHERE old_reached > 0 AND NOT is_checked) AS undecided
  FROM pair, LATERAL (SELECT old_reached > 0 AND (new_reached > 0 OR breaks), old_reached = 2 AND new_reached = 2) AS v(is_checked, is_planned)
), finding AS (
  SELECT CASE WHEN is_excused THEN 'Warning' ELSE 'Blocks' END, format('%s works on production, and fails on PostgreSQL %s with SQLSTATE %s%s.%s %s', subject, :major, state,
    CASE state WHEN '42601' THEN ' (syntax error)' WHEN '42703' THEN ' (no such column)' WHEN '42883' THEN ' (no such function or operator)'
      WHEN '42P01' THEN ' (no such table or view)' WHEN '42704' THEN ' (no such object)' END,
    ' It uses ' || old_objects || '.',
    CASE WHEN is_excused THEN 'It is excused.' ELSE format(
      'To read it, run on production: SELECT query FROM pg_stat_statements WHERE queryid = %s. Rewrite it. It stays recorded, so then excuse its id in ROLLOUT_EXCUSED_QUERIES (excusedQueries).', queryid) END)
  FROM pair WHERE breaks
  UNION ALL
  (SELECT 'Warning', format('%s has another plan, whose estimated cost rose from %s to %s. It used %s, and now uses %s.',
    subject, round(old_cost), round(new_cost), coalesce(old_objects, 'no table'), coalesce(new_objects, 'no table'))
  FROM pair WHERE has_other_shape AND has_statistics AND new_cost > 2 * old_cost AND new_cost > 1000 AND NOT is_excused ORDER BY milliseconds DESC LIMIT 10)
  UNION ALL
  SELECT 'Warning', format('the plans of %s statement(s) were not compared, because their tables have no statistics on the upgraded server. Run analyze first.', not_analyzed)
  FROM total WHERE not_analyzed > 0
  UNION ALL
  SELECT 'Warning', format('%s statement(s) that work on production could not be judged on the upgraded server, for a lock, a missing right or the unclear type of a parameter.', undecided)
  FROM total WHERE undecided > 0
  UNION ALL
  SELECT 'Warning', format('%s recorded statement(s) of other users were not checked, because %I may not read them. Grant it pg_read_all_stats.', hidden, current_user)
  FROM recorded WHERE hidden > 0
  UNION ALL
  SELECT 'Warning', 'no query was checked, because production has recorded none that can be planned.' FROM total, recorded WHERE checked = 0 AND hidden = 0
  UNION ALL
  SELECT 'Coverage', format('%s of %s recorded statements were checked, with %s%% of their time. The plans of %s were compared.%s', checked, greatest(statements, checked),
    coalesce(least(round(100 * checked_milliseconds / nullif(milliseconds, 0), 1), 100) * sign(checked), 0), compared,
    CASE WHEN checked < statements THEN ' The others were not checked: most often a statement needs a temporary table, its session''s search_path or its constants.' END)
  FROM total, recorded
) :report;
