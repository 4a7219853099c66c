# docker build -f Containerfile -t stanch .
# docker run --rm -i stanch check < message.txt
FROM rust:1.100-trixie AS build
WORKDIR /source
COPY Cargo.toml Cargo.lock ./
COPY crates crates
RUN cargo build --release --locked -p stanch-cli

FROM gcr.io/distroless/cc-debian13:nonroot
COPY --from=build /source/target/release/stanch /usr/local/bin/stanch
COPY LICENSE LICENSE-APACHE NOTICE /usr/share/doc/stanch/
ENTRYPOINT ["stanch"]
CMD ["--help"]
