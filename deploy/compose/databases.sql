-- Run by psql when PostgreSQL first starts. Neither role is a superuser, or can enter the other's
-- databases.
\getenv ledger_password LEDGER_PASSWORD
\getenv temporal_password TEMPORAL_PASSWORD

CREATE ROLE delenda LOGIN PASSWORD :'ledger_password';
CREATE ROLE temporal LOGIN PASSWORD :'temporal_password';
CREATE DATABASE delenda OWNER delenda;
CREATE DATABASE temporal OWNER temporal;
CREATE DATABASE temporal_visibility OWNER temporal;
REVOKE ALL ON DATABASE delenda, temporal, temporal_visibility FROM PUBLIC;

\connect delenda
CREATE EXTENSION vector;
