# Two replicas on PostgreSQL, behind a proxy that gets its own certificate. See docs/operations.md.
#
# Put APP_ID, WEBHOOK_SECRET, POSTGRES_PASSWORD (letters and digits) and PUBLIC_HOST in `.env` beside
# this file, and the App's key in `app.pem`, readable by user 10001. Then:
#
#   docker compose -f examples/compose.yml up -d
name: skipwarden

services:
  app:
    build: ..
    deploy:
      replicas: 2
    restart: unless-stopped
    # The parsing processes are reaped even if the server dies first.
    init: true
    # Longer than SKIPWARDEN_DRAIN and the time to exit.
    stop_grace_period: 40s
    # The server, and two parsing processes of SKIPWARDEN_WORKER_MIB each.
    mem_limit: 3g
    environment:
      APP_ID: ${APP_ID:?set it in .env}
      WEBHOOK_SECRET: ${WEBHOOK_SECRET:?set it in .env}
      PRIVATE_KEY_PATH: /run/secrets/private_key
      GITHUB_API_URL: ${GITHUB_API_URL:-}
      DATABASE_URL: postgresql://skipwarden:${POSTGRES_PASSWORD:?set it in .env}@database/skipwarden
    secrets: [private_key]
    depends_on:
      database:
        condition: service_healthy

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: skipwarden
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, because the image's first, temporary server listens on a socket only.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=skipwarden]
      interval: 5s
      retries: 12

  proxy:
    image: caddy:2
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    configs:
      - source: caddyfile
        target: /etc/caddy/Caddyfile
    volumes: ["certificates:/data"]

configs:
  # Only the webhook is public. /metrics and /healthz stay on the Compose network.
  caddyfile:
    content: |
      ${PUBLIC_HOST:?set it in .env} {
        handle /api/github/webhooks {
          reverse_proxy {
            dynamic a app 3000 {
              refresh 5s
            }
            lb_try_duration 5s
          }
        }
        handle {
          respond 404
        }
      }

secrets:
  private_key:
    file: app.pem

volumes:
  database:
  certificates:
