# docker build -t engram .
# docker build -t engram:slim --target slim .      which reads no video and no SVG
# docker run -e ENGRAM_API_KEY=... -p 8080:8080 -v engram:/data --read-only engram
ARG BASE=debian:bookworm-slim

FROM ${BASE} AS build
ARG DEBIAN_FRONTEND=noninteractive
RUN apt-get update -q && apt-get install -q -y --no-install-recommends make dpkg-dev
WORKDIR /src
COPY . .
RUN make deps all CONVERTER_PACKAGES= && make deb

# The package knows which libraries the daemon needs.
FROM ${BASE} AS slim
ARG DEBIAN_FRONTEND=noninteractive
COPY --from=build /src/build/engram_*.deb /tmp/engram.deb
RUN apt-get update -q && apt-get install -q -y --no-install-recommends /tmp/engram.deb \
    && apt-get clean && rm -rf /tmp/engram.deb /var/lib/apt/lists/* \
    && groupadd --gid 10001 engram \
    && useradd --uid 10001 --gid 10001 --home-dir /data --shell /usr/sbin/nologin engram \
    && install -d -o 10001 -g 10001 -m 700 /data

# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
ENV ENGRAM_LISTEN=0.0.0.0:8080 ENGRAM_DB=/data/engram.db
WORKDIR /data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=10s --start-period=5m CMD ["engramd", "health"]
ENTRYPOINT ["engramd"]

FROM slim
ARG DEBIAN_FRONTEND=noninteractive
USER root
RUN apt-get update -q && apt-get install -q -y --no-install-recommends ffmpeg librsvg2-bin \
    && apt-get clean && rm -rf /var/lib/apt/lists/*
USER 10001:10001
