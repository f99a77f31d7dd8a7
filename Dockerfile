FROM golang:1.26.8 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN make build VERSION="$VERSION"

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/bin/tidelta /usr/local/bin/tidelta
USER 65532:65532
EXPOSE 30800 30900
ENTRYPOINT ["/usr/local/bin/tidelta"]
CMD ["run"]
