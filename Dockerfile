FROM golang:1.26.8 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN make build VERSION="$VERSION"
RUN CGO_ENABLED=0 scripts/notices /third-party && install -D /usr/share/doc/ca-certificates/copyright /third-party/ca-certificates/copyright

# These three stages are only for the profile "mirror" of docker-compose.yml.
FROM maven:3.9-eclipse-temurin-21 AS debezium
RUN mvn --batch-mode org.apache.maven.plugins:maven-dependency-plugin:3.8.1:unpack \
    -Dartifact=io.debezium:debezium-connector-postgres:3.7.1.Final:tar.gz:plugin -DoutputDirectory=/debezium

FROM apache/kafka:4.4.0 AS connect
COPY --from=debezium /debezium /debezium
COPY deploy/connect.properties /connect.properties
CMD ["/opt/kafka/bin/connect-distributed.sh", "/connect.properties"]

FROM postgres:18.6 AS mirror-setup
RUN apt-get update && apt-get install --yes --no-install-recommends curl jq && rm -rf /var/lib/apt/lists/*
COPY --from=build /src/bin/tidelta /usr/local/bin/tidelta
COPY deploy/mirror-setup.sh /usr/local/bin/mirror-setup.sh
USER postgres
ENTRYPOINT ["bash", "/usr/local/bin/mirror-setup.sh"]

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /third-party /usr/share/doc/tidelta/third-party
COPY --from=build /src/bin/tidelta /usr/local/bin/tidelta
USER 65532:65532
EXPOSE 30800 30900
ENTRYPOINT ["/usr/local/bin/tidelta"]
CMD ["run"]
