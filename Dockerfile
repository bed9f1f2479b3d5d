# docker build -t cubby .
# docker run -p 127.0.0.1:8025:8025 -p 127.0.0.1:1025:1025 -v cubby:/data cubby
#
# With -e CUBBY_THROWAWAY=true it is a service container for CI: see docs/ci.md.

FROM --platform=$BUILDPLATFORM golang:1.27 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION=dev
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -o /out/usr/bin/cubby \
        -ldflags "-s -w -X example.com/cubby/internal/version.release=$VERSION" . \
    && install -D -m 644 /etc/ssl/certs/ca-certificates.crt /out/etc/ssl/certs/ca-certificates.crt \
    && install -d -m 1777 /out/tmp \
    && install -d -m 700 -o 65532 -g 65532 /out/data

FROM scratch
COPY --from=build /out/ /
USER 65532:65532
WORKDIR /data
VOLUME /data
ENV HOME=/data \
    CUBBY_DATA=/data/cubby.db \
    CUBBY_HTTP_LISTEN=0.0.0.0:8025 \
    CUBBY_SMTP_LISTEN=0.0.0.0:1025
EXPOSE 8025 1025
HEALTHCHECK --interval=5s --timeout=5s --start-period=1m CMD ["/usr/bin/cubby", "health"]
ENTRYPOINT ["/usr/bin/cubby"]
CMD ["serve"]
