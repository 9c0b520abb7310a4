# The container's command. Names and SQL arrive in the environment, so the shell never reads them as code.
set -eu

# RDS's certificate authorities are not in the image.
PGSSLROOTCERT=$(mktemp)
trap 'rm -f "$PGSSLROOTCERT"' EXIT
printf '%s\n' "$CA_CERTIFICATE" >"$PGSSLROOTCERT"
export PGSSLROOTCERT PGCLIENTENCODING=UTF8 PGCONNECT_TIMEOUT=30

status=0
output=$(printf '%s\n' "$BOOTSTRAP_SQL" | psql --no-psqlrc --no-password --quiet --single-transaction --file=- \
  --set=ON_ERROR_STOP=1 --set=SHOW_CONTEXT=never \
  --set=app_database="$PGDATABASE" --set=app_user="$APP_USER" --set=app_schema="$APP_SCHEMA" 2>&1) || status=$?
printf '%s\n' "$output" >&2

# psql exits 2 when it cannot connect.
case $status/$output in
2/*certificate*)
  echo 'Failed: the server could not be verified, so the password was not sent. For a host that its certificate does not name, such as a private DNS name, use the RDS endpoint, or set verifyHostName (in Terraform, verify_host_name) to false. For another certificate authority, set caCertificate (ca_certificate).' >&2
  ;;
esac
exit "$status"
