# Settings come from .env. See docs/install.md.
services:
  onceover:
    build: .
    env_file: .env
    environment:
      DATABASE_URL: postgresql://onceover:${POSTGRES_PASSWORD:?set it in .env}@postgres/onceover
      HOST: 0.0.0.0
      PORT: "3000"
      ONCEOVER_DATA_DIR: /data
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - data:/data
    read_only: true
    tmpfs: /tmp
    init: true
    restart: unless-stopped
    # Provider calls in flight are finished first.
    stop_grace_period: 60s
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:18
    # Failed statements and their details can quote guests' data.
    command: postgres --log_min_error_statement=panic --log_error_verbosity=terse
    environment:
      POSTGRES_USER: onceover
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale=C --lc-ctype=C.UTF-8
    volumes:
      - postgres:/var/lib/postgresql
    shm_size: 1gb
    restart: unless-stopped
    healthcheck:
      # Over TCP, because the server that first sets up the folder answers on the socket.
      test: pg_isready --host=127.0.0.1 --username=onceover
      interval: 2s
      retries: 60

volumes:
  data:
  postgres:
