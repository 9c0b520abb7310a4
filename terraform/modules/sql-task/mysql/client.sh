# Needs the mysql client, and MYSQL_HOST, MYSQL_TCP_PORT, MYSQL_USER and MYSQL_PWD, or an option file, for the master user.
[ -z "$ca_file" ] || [ "${MYSQL_SSL_MODE:-}" = VERIFY_CA ] || MYSQL_SSL_MODE=VERIFY_IDENTITY

query() {
  mysql --batch --raw --skip-column-names --skip-force --connect-timeout=30 --default-character-set=utf8mb4 \
    ${MYSQL_USER:+"--user=$MYSQL_USER"} ${MYSQL_SSL_MODE:+"--ssl-mode=$MYSQL_SSL_MODE"} ${ca_file:+"--ssl-ca=$ca_file"} "$@"
}
