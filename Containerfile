# docker build -f Containerfile -t stanch .
# docker run --rm -i stanch check < message.txt
FROM rust:1.100-trixie AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked -p stanch-cli && scripts/dependency-licenses

FROM gcr.io/distroless/cc-debian13:nonroot
COPY --from=build /source/target/release/stanch /usr/local/bin/stanch
COPY --from=build /source/LICENSE* /source/NOTICE /usr/share/doc/stanch/
ENTRYPOINT ["stanch"]
CMD ["--help"]
