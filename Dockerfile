ARG BUILD_IMAGE=rust:1.95-bookworm

FROM ${BUILD_IMAGE} AS build
WORKDIR /source
COPY . .
# The caches keep downloaded and compiled dependencies from one build to the next.
RUN --mount=type=cache,id=mmuscope-registry,target=/usr/local/cargo/registry \
    --mount=type=cache,id=mmuscope-target,target=/source/target \
    cargo build --release --locked \
    && install -D target/release/mmuscope /image/usr/bin/mmuscope
# Beside the program: the libraries it links to, the certificates for S3, and its user's folders.
RUN cp --parents --dereference --target-directory /image /etc/ssl/certs/ca-certificates.crt \
        $(ldd /image/usr/bin/mmuscope | grep --only-matching '/[^ ]*') \
    && mkdir --parents /writable/data /writable/tmp

FROM scratch
COPY --from=build /image /
COPY --from=build --chown=65532:65532 /writable /
USER 65532:65532
ENV MMUSCOPE_LISTEN=0.0.0.0:7070 MMUSCOPE_STORE=/data
VOLUME /data
EXPOSE 7070
HEALTHCHECK --interval=30s --timeout=10s CMD ["/usr/bin/mmuscope", "health"]
ENTRYPOINT ["/usr/bin/mmuscope"]
CMD ["serve"]
