# Two replicas behind nginx, at http://127.0.0.1:8000. docs/operations.md explains the numbers.
name: betahat

x-confined: &confined
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  stop_grace_period: 100s

services:
  betahat:
    <<: *confined
    build: .
    init: true
    environment:
      # These two are passed on from your shell, if they are set there.
      BETAHAT_API_KEYS:
      BETAHAT_CORS_ORIGINS:
      BETAHAT_SLOW_WORKERS: 3
      BETAHAT_MAX_MEMORY_BYTES: 1610612736
      BETAHAT_MAX_QUEUE_BYTES: 536870912
    deploy:
      replicas: 2
      resources:
        limits:
          cpus: "2"
          memory: 6G

  nginx:
    <<: *confined
    image: nginx:1.28-alpine
    user: nginx
    entrypoint: [nginx, -p, /tmp, -e, stderr, -c, /etc/betahat/nginx.conf]
    volumes: ["./deploy/nginx:/etc/betahat:ro"]
    ports: ["127.0.0.1:8000:8080"]
    depends_on:
      betahat:
        condition: service_healthy
