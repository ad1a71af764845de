# A team server. See docs/deployment.md.
x-labelwright: &labelwright
  build: .
  init: true
  restart: unless-stopped
  # Every LABELWRIGHT_ setting can go in .env, beside the database's password.
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: postgres://labelwright@postgres/labelwright
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD in .env; see docs/deployment.md}
    REDIS_URL: redis://redis/0
    LABELWRIGHT_URL: ${LABELWRIGHT_URL:-http://localhost:8000}
    LABELWRIGHT_LOG_FORMAT: ${LABELWRIGHT_LOG_FORMAT:-json}
  volumes:
    - files:/data
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

services:
  migrate:
    <<: *labelwright
    command: migrate
    restart: "no"
    healthcheck:
      disable: true
    depends_on:
      postgres:
        condition: service_healthy

  web:
    <<: *labelwright
    command: web --host 0.0.0.0
    ports:
      - 127.0.0.1:8000:8000

  worker:
    <<: *labelwright
    command: worker
    healthcheck:
      test: [CMD, labelwright, worker, --check]
      interval: 60s
      start_period: 60s

  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256m
    environment:
      POSTGRES_USER: labelwright
      POSTGRES_PASSWORD: *password
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, labelwright]
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  files:
  database:
