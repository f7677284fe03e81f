# Added to compose.yaml, this keeps the ledger in PostgreSQL. The secret stays in the volume "data".
services:
  rollseal:
    environment:
      ROLLSEAL_DATABASE: postgresql://rollseal@postgres/rollseal
      PGPASSWORD: ${PGPASSWORD:?Put a long random PGPASSWORD in .env}
    networks: [default, database]
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: rollseal
      POSTGRES_PASSWORD: ${PGPASSWORD}
    networks: [database]
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # By TCP, since the server that sets up a new database answers only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, rollseal]
      interval: 5s
      start_period: 60s
    restart: unless-stopped

networks:
  database:
    internal: true

volumes:
  postgres:
