# The server reads repositories through GitHub's API, so the image has no git.
FROM python:3.13-slim AS build
WORKDIR /src
COPY . .
RUN python -m venv /opt/skipwarden \
    && /opt/skipwarden/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.13-slim
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /data --shell /usr/sbin/nologin skipwarden \
    && install --directory --owner 10001 --group skipwarden --mode 700 /data
COPY --from=build /opt/skipwarden /opt/skipwarden
ENV PATH=/opt/skipwarden/bin:$PATH \
    HOST=0.0.0.0 \
    PORT=3000 \
    DATABASE_URL=sqlite:////data/skipwarden.sqlite \
    SKIPWARDEN_CREDENTIALS=/data/credentials.json
# By number, so that Kubernetes can verify runAsNonRoot.
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 3000
HEALTHCHECK --interval=30s --timeout=10s --start-period=30s \
    CMD ["python", "-I", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['PORT']), timeout=8); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["skipwarden"]
CMD ["serve"]
