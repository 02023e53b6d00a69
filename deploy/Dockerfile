# From the repository's root: docker build -f deploy/Dockerfile -t delenda .
ARG BASE=python:3.11-slim-trixie

FROM ${BASE} AS build
ARG EXTRAS=opensearch,otel,qdrant,redis,s3
COPY . /source
RUN python -m venv /opt/delenda \
 && /opt/delenda/bin/pip install --no-cache-dir --constraint /source/pins.txt "/source[${EXTRAS}]"

FROM ${BASE}
# A new named volume takes its owner from the folder that it is mounted on.
RUN groupadd --gid 10001 delenda \
 && useradd --uid 10001 --gid 10001 --home-dir /var/lib/delenda delenda \
 && install -d -o 10001 -g 10001 -m 0700 /var/lib/delenda/keys /var/lib/delenda/journal
COPY --from=build /opt/delenda /opt/delenda
# Naming the configuration makes a missing mount an error, not a deletion from no stores.
ENV PATH=/opt/delenda/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    DELENDA_CONFIG=/etc/delenda/delenda.toml \
    DELENDA_KEYS_DIR=/var/lib/delenda/keys
USER 10001:10001
WORKDIR /var/lib/delenda
EXPOSE 8080 9464
ENTRYPOINT ["delenda"]
CMD ["worker"]
