# One server, with its traces in a volume. docs/deploy.md has the other settings.
services:
  mmuscope:
    build: .
    image: mmuscope
    restart: unless-stopped
    ports: ["7070:7070"]
    volumes: ["traces:/data"]
    stop_grace_period: 30s
    cap_drop: [ALL]
    environment:
      MMUSCOPE_TOKEN: ${MMUSCOPE_TOKEN:?set it to a long random secret}
      # Passed on only if they are set.
      MMUSCOPE_READ_TOKEN:
      MMUSCOPE_MEMORY:
      MMUSCOPE_PUBLIC_URL:
      MMUSCOPE_RETENTION:

volumes:
  traces:
