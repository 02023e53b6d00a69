# Delenda with its own PostgreSQL and Temporal, on one machine. See docs/deployment.md.
name: delenda

x-delenda: &delenda
  build:
    context: ../..
    dockerfile: deploy/Dockerfile
  env_file:
    - path: stores.env
      required: false
  environment:
    DELENDA_DATABASE_URL: postgresql://delenda:${LEDGER_PASSWORD:?set it in .env}@postgres/delenda
    TEMPORAL_ADDRESS: temporal:7233
  volumes:
    - ./config:/etc/delenda:ro
    - keys:/var/lib/delenda/keys
    - journal:/var/lib/delenda/journal
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 45s

services:
  postgres:
    image: pgvector/pgvector:pg18-trixie
    restart: unless-stopped
    # Temporal's four services keep a pool each. A terse log leaves out rows that errors quote.
    command: [postgres, -c, max_connections=300, -c, log_error_verbosity=terse]
    shm_size: 256mb
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      LEDGER_PASSWORD: ${LEDGER_PASSWORD:?set it in .env}
      TEMPORAL_PASSWORD: ${TEMPORAL_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql
      - ./databases.sql:/docker-entrypoint-initdb.d/databases.sql:ro
    healthcheck:
      # Over TCP, since the server that runs databases.sql answers on its socket too early.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, postgres]
      interval: 3s
      start_period: 60s

  temporal-schema:
    image: &temporal-tools temporalio/admin-tools:1.30.1
    depends_on:
      postgres: { condition: service_healthy }
    environment:
      SQL_PASSWORD: ${TEMPORAL_PASSWORD:?set it in .env}
    entrypoint: [/bin/sh, -euc]
    command:
      - |
        migrate() {
          tool="temporal-sql-tool --plugin postgres12 --ep postgres -p 5432 -u temporal --db $$1"
          $$tool setup-schema -v 0.0
          $$tool update-schema -d "/etc/temporal/schema/postgresql/v12/$$2/versioned"
        }
        migrate temporal temporal
        migrate temporal_visibility visibility

  temporal:
    image: temporalio/server:1.30.1
    restart: unless-stopped
    depends_on:
      temporal-schema: { condition: service_completed_successfully }
    environment:
      DB: postgres12
      POSTGRES_SEEDS: postgres
      DB_PORT: "5432"
      POSTGRES_USER: temporal
      POSTGRES_PWD: ${TEMPORAL_PASSWORD:?set it in .env}
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/config/dynamicconfig/delenda.yaml
    volumes:
      - ./temporal.yaml:/etc/temporal/config/dynamicconfig/delenda.yaml:ro
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
      interval: 3s
      start_period: 90s

  temporal-namespace:
    image: *temporal-tools
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    entrypoint: [/bin/sh, -euc]
    command:
      - |
        for _ in $$(seq 30); do
          temporal operator namespace describe --namespace default && exit
          temporal operator namespace create --namespace default --retention 72h || sleep 2
        done
        exit 1

  setup:
    <<: *delenda
    command: [setup]
    depends_on:
      postgres: { condition: service_healthy }

  worker:
    <<: *delenda
    command: [worker, --metrics-host, 0.0.0.0, --metrics-port, "9464"]
    restart: unless-stopped
    depends_on:
      setup: { condition: service_completed_successfully }
      temporal-namespace: { condition: service_completed_successfully }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:9464/healthz')"]
      interval: 10s
      start_period: 60s

  api:
    <<: *delenda
    command: [serve, --host, 0.0.0.0, --port, "8080"]
    restart: unless-stopped
    depends_on:
      setup: { condition: service_completed_successfully }
    ports: ["127.0.0.1:8080:8080"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8080/readyz')"]
      interval: 10s
      start_period: 60s

volumes:
  postgres:
  keys:
  journal:
