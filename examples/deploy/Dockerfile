# From the top of the repository: docker build --file examples/deploy/Dockerfile --tag rollseal .
FROM python:3.13-slim

WORKDIR /opt/rollseal
COPY LICENSE README.md pyproject.toml source/
COPY sdk source/sdk/
COPY server source/server/
RUN python3 -m venv venv && venv/bin/pip install --no-cache-dir './source[postgres]' && rm -r source
RUN install --directory --owner 10001 --group 10001 --mode 700 /data

# An engine logs even a terminal's output, so the links are never shown there.
ENV PATH=/opt/rollseal/venv/bin:$PATH \
    HOME=/data \
    ROLLSEAL_DATA=/data \
    ROLLSEAL_HOST=0.0.0.0 \
    ROLLSEAL_PORT=8765 \
    ROLLSEAL_NO_LINKS=1

USER 10001:10001
VOLUME /data
EXPOSE 8765
HEALTHCHECK --start-period=30s --timeout=10s CMD ["python3", "-c", \
    "import http.client, os, sys; \
    server = http.client.HTTPConnection('127.0.0.1', int(os.environ['ROLLSEAL_PORT'])); \
    server.request('GET', '/healthz'); \
    sys.exit(server.getresponse().status != 200)"]
CMD ["rollseal", "serve"]
