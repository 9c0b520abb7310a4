-- What RDS lets its master user do beyond a community server. This runs in template1 and postgres, and so holds in every database.
CREATE SCHEMA rds_harness;

-- RDS lets rds_superuser publish all tables and subscribe. Here the user is a superuser for that one statement, inside
-- its transaction, so no other session or statement ever sees it.
CREATE FUNCTION rds_harness.elevate() RETURNS event_trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog AS $$
BEGIN
  IF EXISTS (SELECT FROM pg_auth_members JOIN pg_roles r ON r.oid = member
             WHERE roleid = 'rds_superuser'::regrole AND rolname = session_user) THEN
    EXECUTE format('ALTER ROLE %I %s', session_user, CASE tg_event WHEN 'ddl_command_start' THEN 'SUPERUSER' ELSE 'NOSUPERUSER' END);
  END IF;
END $$;
CREATE EVENT TRIGGER rds_elevate ON ddl_command_start WHEN TAG IN ('CREATE PUBLICATION', 'CREATE SUBSCRIPTION')
  EXECUTE FUNCTION rds_harness.elevate();
CREATE EVENT TRIGGER rds_lower ON ddl_command_end WHEN TAG IN ('CREATE PUBLICATION', 'CREATE SUBSCRIPTION')
  EXECUTE FUNCTION rds_harness.elevate();

-- RDS lets rds_superuser advance an origin. PostgreSQL 13 checks for a superuser inside the function, and ignores
-- SECURITY DEFINER on a built-in one, so the built-in function gives its name to a copy.
ALTER FUNCTION pg_replication_origin_advance RENAME TO rds_replication_origin_advance;
CREATE FUNCTION pg_catalog.pg_replication_origin_advance(text, pg_lsn) RETURNS void
  LANGUAGE internal STRICT SECURITY DEFINER AS 'pg_replication_origin_advance';
REVOKE ALL ON FUNCTION pg_replication_origin_advance FROM PUBLIC;
GRANT EXECUTE ON FUNCTION pg_replication_origin_advance TO rds_superuser;
