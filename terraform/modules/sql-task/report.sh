# Names and SQL reach the client as data, so the shell never reads them as code.
set -eu

ca_file=''
if [ -n "${CA_CERTIFICATE:-}" ]; then
  ca_file=$(mktemp)
  trap 'rm -f "$ca_file"' EXIT
  printf '%s\n' "$CA_CERTIFICATE" >"$ca_file"
fi

problems='' problem_count=0 warnings='' warning_count=0 coverage=''

# Sets $line to the text, on one line and with nothing that a terminal would act on.
sanitize() {
  line=$1
  while :; do
    case $line in
    *[[:cntrl:]]*) line="${line%%[[:cntrl:]]*} ${line#*[[:cntrl:]]}" ;;
    *) return 0 ;;
    esac
  done
}

# Keeps a line for the summary. The workflow reads the end of the log, so the summary is kept short,
# and a line that does not fit in it is printed at once.
report() {
  sanitize "$1"
  line="$line
"
  case $line in
  Blocks:* | Failed:*)
    problem_count=$((problem_count + 1))
    [ "$problem_count" -gt 20 ] || problems=$problems$line line=''
    ;;
  Warning:*)
    warning_count=$((warning_count + 1))
    [ "$warning_count" -gt 20 ] || warnings=$warnings$line line=''
    ;;
  Coverage:*) coverage=$coverage$line line='' ;;
  esac
  printf '%s' "$line"
}

# Reports what could not be done, given the client's error as the second argument.
report_connection_failure() {
  case $2 in
  *certificate*) fix='The server could not be verified, so the password was not sent. For a host that its certificate does not name, such as a private DNS name, use the RDS endpoint, or set verifyHostName (in Terraform, verify_host_name) to false. For another certificate authority, set caCertificate (ca_certificate).' ;;
  *) fix='Check the host, the user and the password.' ;;
  esac
  report "Failed: $1. $fix The client said: $2"
}

# Reports each finding in the second argument as found in the place that the first names. Sets $errors to the other lines.
report_rows() {
  errors=''
  while IFS= read -r row; do
    case $row in
    Blocks:* | Failed:* | Warning:* | Done:*) report "${row%%:*}: $1:${row#*:}" ;;
    Coverage:*) report "$row" ;;
    *) errors="$errors $row" ;;
    esac
  done <<ROWS
$2
ROWS
}

# Runs the SQL on standard input. The first argument names the place, and the others go to the client.
run_sql() {
  place=$1
  shift
  status=0
  output=$(query "$@" 2>&1) || status=$?
  report_rows "$place" "$output"
  [ "$status" -eq 0 ] || report "Failed: $place: the SQL did not run to its end:$errors"
}

# Prints the summary and exits. Its last line is the first argument if all went well, and else the second.
finish() {
  printf 'Summary: %s problem(s), %s warning(s).\n%s' "$problem_count" "$warning_count" "$warnings$coverage$problems"
  [ "$problem_count" -eq 0 ] || shift
  printf '%s\n' "$1"
  exit $((problem_count > 0))
}

# Sets $strategy and $stage, which tell a precheck what to look for.
read_precheck_settings() {
  strategy=${ROLLOUT_STRATEGY:-in-place}
  stage=${ROLLOUT_STAGE:-before-upgrade}
  case $strategy in
  in-place | blue-green) ;;
  *) echo 'ROLLOUT_STRATEGY must be in-place or blue-green.' >&2 && exit 2 ;;
  esac
  case $stage in
  before-upgrade | before-trial) ;;
  before-switchover) strategy=blue-green ;;
  *) echo 'ROLLOUT_STAGE must be before-upgrade, before-switchover or before-trial.' >&2 && exit 2 ;;
  esac
}

finish_before_trial() {
  finish "The precheck found no job or subscription that a trial's copy would run." \
    "A trial's copy could run production's jobs, as $problem_count finding(s) show. Set trial.securityGroups to groups that let nothing out, or accept copy-runs-jobs."
}
