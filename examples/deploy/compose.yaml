# Rollseal behind Caddy, which gets the certificate.
# See "In a container" in docs/hosting/public-server.md.
name: rollseal

services:
  rollseal:
    build:
      context: ../..
      dockerfile: examples/deploy/Dockerfile
    env_file:
      - path: .env
        required: false
    environment:
      ROLLSEAL_PUBLIC_URL: https://${DOMAIN:?Put DOMAIN=dice.example.org in .env}
      # Wherever the engine puts Caddy. Nothing else connects, since this port is not published.
      ROLLSEAL_TRUST_PROXY: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
    volumes:
      - data:/data
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

  caddy:
    image: caddy:2
    command: [caddy, reverse-proxy, --from, "${DOMAIN}", --to, "rollseal:8765"]
    ports: ["80:80", "443:443"]
    volumes:
      - certificates:/data
    depends_on: [rollseal]
    restart: unless-stopped

volumes:
  data:
  certificates:
