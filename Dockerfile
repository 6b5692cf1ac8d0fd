FROM python:3.11-slim AS build

RUN python -m venv /opt/betahat
WORKDIR /source
COPY pyproject.toml requirements.lock README.md ./
COPY schemas schemas
COPY service service
RUN /opt/betahat/bin/pip install --no-cache-dir --constraint requirements.lock .

FROM python:3.11-slim

COPY --from=build /opt/betahat /opt/betahat
# Inside a container, the published port decides who can reach the service.
ENV PATH=/opt/betahat/bin:$PATH BETAHAT_HOST=0.0.0.0 BETAHAT_PORT=8000
USER 10001:10001
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=3s --start-period=60s CMD ["python", "-c", \
    "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ['BETAHAT_PORT'])); c.request('GET', '/readyz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["betahat"]
CMD ["serve"]
