# docker build -t tfguard .
# docker build -t tfguard --build-arg TOOL=tofu --build-arg TOOL_VERSION=1.11.5 .
# docker build -t tfguard --build-arg TFGUARD=release .    takes the archive in dist/, and compiles nothing
ARG TFGUARD=source
ARG TOOL=terraform
ARG TOOL_VERSION=1.15.5
ARG TERRAFORM_IMAGE=hashicorp/terraform:${TOOL_VERSION}
ARG TOFU_IMAGE=ghcr.io/opentofu/opentofu:${TOOL_VERSION}-minimal
ARG RUST_IMAGE=rust:1.95-bookworm
ARG BASE_IMAGE=debian:bookworm-slim

FROM ${TERRAFORM_IMAGE} AS terraform-image
FROM scratch AS real-terraform
COPY --from=terraform-image /bin/terraform /real/

FROM ${TOFU_IMAGE} AS tofu-image
FROM scratch AS real-tofu
COPY --from=tofu-image /usr/local/bin/tofu /real/

FROM real-${TOOL} AS real

FROM ${RUST_IMAGE} AS tfguard-source
WORKDIR /source
COPY Cargo.toml Cargo.lock ./
COPY policies policies
COPY src src
RUN cargo install --locked --path . --root /built

FROM ${BASE_IMAGE} AS tfguard-release
COPY dist /dist
RUN sh /dist/install.sh --prefix /built --from /dist/tfguard-*-"$(uname -m)"-unknown-linux-*.tar.gz

FROM tfguard-${TFGUARD} AS build

FROM ${BASE_IMAGE}
ARG TOOL
# libnss-unknown gives any uid a name, without which ssh refuses to start.
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates git libnss-unknown openssh-client \
 && rm -rf /var/lib/apt/lists/*
COPY --from=real /real/ /opt/terraform/bin/
COPY --from=build /built/bin/tfguard /usr/local/bin/
# A mounted checkout belongs to another uid, and any uid must be able to write to the home folder.
RUN ln -s tfguard /usr/local/bin/terraform \
 && ln -sf tfguard "/usr/local/bin/${TOOL}" \
 && git config --system safe.directory '*' \
 && install -d -m 1777 /home/tfguard /workspace \
 && mkdir /etc/tfguard \
 && echo 'version = 1' >/etc/tfguard/policy.hcl
# The home folder goes with the container, so the backup of a state is kept beside the mounted code.
ENV PATH=/usr/local/bin:/opt/terraform/bin:/usr/bin:/bin \
    HOME=/home/tfguard \
    TFGUARD_EPHEMERAL_HOME=1 \
    TFGUARD_MODE=enforce \
    TFGUARD_POLICY=/etc/tfguard/policy.hcl
USER 1000:1000
WORKDIR /workspace
ENTRYPOINT ["tfguard"]
